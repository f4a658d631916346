"""Ranks the functions of the likeliest files."""

import numpy as np

from models.localizer.documents import symbol
from models.localizer.evidence import Evidence
from models.localizer.ranking import Function

FILES = 12
# A function's share is its file's, times a softmax of these within the file.
WEIGHTS = {
    "title": 1.5,
    "prose": 2.0,
    "whole": 0.5,
    "named": 1.0,
    "named_in_title": 1.0,
    "frame": 1.0,
    "innermost": 1.5,
    "lines": 0.6,
}


def rank_functions(evidence: Evidence, rows: np.ndarray, shares: np.ndarray) -> list[Function]:
    """`rows` and `shares` are the ranked files, best first."""
    tree, scored = evidence.tree, []
    for row, share in zip(rows[:FILES], shares, strict=False):
        if spans := tree.documents[row].spans:
            features = function_features(evidence, row)
            odds = np.exp(sum(features[name] * weight for name, weight in WEIGHTS.items()))
            functions = [Function(tree.paths[row], *span) for span in spans]
            scored += zip(np.float32(share * odds / odds.sum()), functions, strict=True)
    return [function for _, function in sorted(scored, key=lambda pair: -pair[0])]


def function_features(evidence: Evidence, row: int) -> dict[str, np.ndarray]:
    text, query, spans = evidence.text, evidence.query, evidence.tree.documents[row].spans
    first = text.function_files.searchsorted(row)
    features = {}
    for part, scores in text.function_scores.items():
        own = scores[first : first + len(spans)]
        features[part] = own / max(own.max(), 1e-9)
    names = [symbol(span.name) for span in spans]
    in_title = set(map(symbol, query.title_words)) & query.symbols.keys()
    starts, ends = np.array([(span.start, span.end) for span in spans]).T
    framed, innermost = np.zeros((2, len(spans)))
    lines = [pointer.line for pointer in text.pointers if pointer.row == row and pointer.line]
    for order, line in enumerate(lines):
        inside = (starts <= line) & (line <= ends)
        framed, innermost = np.maximum(framed, inside), np.maximum(innermost, inside / (1 + order))
    return features | {
        "named": np.array([name in query.symbols for name in names], float),
        "named_in_title": np.array([name in in_title for name in names], float),
        "frame": framed,
        "innermost": innermost,
        "lines": np.log(ends - starts + 1),
    }
