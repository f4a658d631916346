"""Which words are English, told from a pretrained tokenizer's vocabulary."""

from functools import cache

from transformers import AutoTokenizer

from models.encoder import DEFAULT_ENCODER, load_pretrained
from models.text import word_terms

_PREFIXES = ("", "un", "re", "de", "pre", "non", "mis", "sub")
_JARGON = """typo refactor whitespace changelog readme lint config async param init util cleanup
    deprecate regex docstring workaround fallback callback timeout backport metadata namespace
    parse debug optimize optimise simplify reformat tweak flaky iterate validate plugin runtime
    boolean inline lookup shutdown startup workflow filename deadlock hardcode truncate"""


def is_english(word: str) -> bool:
    word = word.lower()
    return any(
        word.startswith(prefix) and _stems().issuperset(word_terms(word[len(prefix) :]))
        for prefix in _PREFIXES
        if len(word) > len(prefix) + 3 or not prefix
    )


@cache
def _stems() -> frozenset[str]:
    vocabulary = load_pretrained(AutoTokenizer, DEFAULT_ENCODER).get_vocab()
    known = [word for word in vocabulary if word.isascii() and word.isalpha()] + _JARGON.split()
    return frozenset(term for word in known for term in word_terms(word))
