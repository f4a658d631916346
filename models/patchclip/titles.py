"""Chooses a subject among the decoder's drafts, the author's own sentences and the plain one.

The choice is by consensus: a candidate gains by its overlap with the drafts and with the subjects
of the most similar past changes, since what many of those share is most likely to be right.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from models.changes.prose import notes
from models.files import Role
from models.patchclip.conventions import Conventions
from models.patchclip.messages import ROUTINE, Subject, impersonal, overlap, subject_of
from models.patchclip.plain import Plain
from models.patchclip.reading import Reading
from models.patchclip.review import Context
from models.patchclip.sampling import Draft
from models.patchclip.truth import is_true, mended, reads_well
from models.text import terms

SAME_CHANGE = 0.35  # a past change must be this similar for its subject to be a candidate
MERIT = {"draft": 0.0, "plain": 0.0, "precedent": 0.0, "news": 0.1, "commit": 0.3, "issue": 0.1}
WEIGHTS = {"drafts": 1.0, "neighbours": 0.5, "notes": 0.2, "fluency": 0.03, "shown": 0.01}


class Candidate(NamedTuple):
    subject: Subject
    source: str
    fluency: float = 0.0


def candidates(
    reading: Reading,
    plain: Plain,
    drafts: Sequence[Draft],
    conventions: Conventions,
    context: Context,
) -> list[Candidate]:
    """Those that are true, each with a prefix that the repository would use. One always is."""
    change = reading.change
    usual = conventions.prefix_for(change, plain.types)
    prefix = _agreed_prefix(reading, plain, drafts, conventions) or usual
    found = {plain.summary: Candidate(Subject(prefix, plain.summary), "plain")}
    for text, source, fluency in _proposals(reading, drafts, context):
        by_author = source in ("commit", "issue", "news")
        own, summary = Subject.split(text)
        summary = Subject.split(summary).summary if source != "commit" else summary
        summary = summary if by_author else mended(summary, reading)
        keeps = own and source == "commit" and conventions.allows(Subject(own, ""), change)
        subject = Subject(own if keeps else prefix, summary)
        if (
            (summary not in found or by_author)
            and len(str(subject)) <= conventions.length
            and (by_author or reads_well(summary))
            and (source == "commit" or re.search(plain.topic, str(subject), re.IGNORECASE))
            and is_true(summary, reading, by_author)
        ):
            found[summary] = Candidate(subject, source, fluency)
    return list(found.values())


def features(reading: Reading, candidate: Candidate, drafts: Sequence[Draft]) -> dict[str, float]:
    text = str(candidate.subject)
    written = [note.text for note in notes(reading.change)[:4]]
    shown = set(terms(candidate.subject.summary)) & reading.terms.changed.keys()
    return {
        "drafts": sum(overlap(text, draft.text) for draft in drafts) / max(len(drafts), 1),
        "neighbours": sum(s * s * overlap(text, subject) for s, subject in reading.neighbours)
        / (0.2 + sum(s * s for s, _ in reading.neighbours)),
        "notes": max((overlap(candidate.subject.summary, note) for note in written), default=0),
        "fluency": candidate.fluency,
        "shown": float(np.sqrt(sum(max(reading.precedents.evidence(t, True), 0) for t in shown))),
    }


def merit(reading: Reading, candidate: Candidate, drafts: Sequence[Draft]) -> float:
    found = features(reading, candidate, drafts)
    return MERIT[candidate.source] + sum(WEIGHTS[name] * value for name, value in found.items())


def _proposals(
    reading: Reading, drafts: Sequence[Draft], context: Context
) -> Iterator[tuple[str, str, float]]:
    for draft in drafts:
        yield subject_of(draft.text), "draft", draft.fluency
    for similarity, subject in reading.neighbours:
        if similarity >= SAME_CHANGE:
            yield subject, "precedent", 0
    for note in notes(reading.change):
        if note.role == Role.CHANGELOG:
            for clause in _openings(subject_of(note.text)):
                yield clause, "news", 0
    if issue := Subject.split(subject_of(context.issue_title)).summary:
        yield f'Fix "{issue}"', "issue", 0
    for subject in context.commit_subjects[:20]:
        if len(subject.split()) > 2 and not ROUTINE.match(subject):
            yield impersonal(subject), "commit", 0


def _openings(sentence: str) -> list[str]:
    """The sentence, and each start of it that ends with a whole clause."""
    joints = re.finditer(
        r",? (when|so that|if|which|because|instead|rather|by|--?|\()|[,;] ", sentence
    )
    return [
        sentence,
        *(sentence[: m.start()] for m in joints if sentence[: m.start()].count(" ") > 3),
    ]


def _agreed_prefix(
    reading: Reading, plain: Plain, drafts: Sequence[Draft], conventions: Conventions
) -> str | None:
    votes = [(Subject.split(draft.text), 1 / len(drafts)) for draft in drafts]
    total = 0.2 + sum(s * s for s, _ in reading.neighbours)
    votes += [(Subject.split(subject), s * s / total) for s, subject in reading.neighbours]
    allowed = [
        prefix
        for prefix in dict.fromkeys(subject.prefix for subject, _ in votes)
        if conventions.allows(Subject(prefix, ""), reading.change)
    ]
    return max(
        allowed,
        key=lambda prefix: sum(w * overlap(f"{prefix}_ x", f"{s.prefix}_ x") for s, w in votes),
        default=None,
    )
