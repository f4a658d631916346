"""Tells a report from what no code change answers: a question, spam or next to nothing."""

import re

import numpy as np

from models.localizer.evidence import Evidence

FEWEST_TERMS = 2
KNOWN_SHARE = 0.6  # of its terms, which the project's files or history must have used

_ASKS = re.compile(
    r"^\W*(\[?(question|help|support|q)\s*[]:]|how (do|does|can|could|to|should|would)\b"
    r"|(what|where|which|when|who)('s| is| are| does| do| will| should| can)\b"
    r"|is (it possible|there (a|an|any))\b|(can|could|should) (i|we|you|someone|anyone)\b"
    r"|(does|has|did) any(one|body)\b|any (plans?|way|ideas?|updates?)\b|(need|please) help\b)",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"\b(crash|segfault|regress|broken|bug\b|panic|traceback|incorrect|unexpected|fails?\b)"
    r"|\w(Exception|Error)\b",
    re.IGNORECASE,
)
_SELLS = re.compile(
    r"\b(casino|betting|viagra|escorts?|airdrop|giveaway|backlinks?|seo services?|whatsapp"
    r"|buy (now|cheap)|best price|limited offer|click here|free (download|money|gift|robux)"
    r"|customer (care|service) (phone )?number|earn money|promo code|full movie|call now)\b",
    re.IGNORECASE,
)


def is_report(evidence: Evidence) -> bool:
    query = evidence.query
    if evidence.text.pointers and any(pointer.line for pointer in evidence.text.pointers):
        return True
    text = f"{query.title} {query.prose}"
    if _ASKS.search(query.title or query.prose) and not _FAULT.search(text):
        return False
    if len({match.lower() for match, *_ in _SELLS.findall(text)}) > 1:
        return False
    told = query.in_prose > 0
    known = (evidence.text.rarity > 0) | (evidence.history.telling < 1)
    return bool(
        np.count_nonzero(known & told) >= FEWEST_TERMS and known[told].mean() >= KNOWN_SHARE
    )
