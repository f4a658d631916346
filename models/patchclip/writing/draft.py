"""A subject line as the decoder wrote it."""

from typing import NamedTuple


class Draft(NamedTuple):
    text: str
    fluency: float  # the mean log-probability of its tokens
    match: float = 0.0  # the matching head's logit
