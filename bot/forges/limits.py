"""How long to wait for a forge's rate limit, from the headers of its reply."""

import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

Headers = Mapping[str, str]

FIRST_WAIT = 60
LONGEST_WAIT = 3600
CALM_SECONDS = 600  # with no new limit for this long after a wait, the next is a first one again
LIVE_SHARE = 0.5  # of a rate limit, which background work leaves alone
PREFIXES = ("x-ratelimit", "ratelimit")  # how GitHub's and GitLab's headers begin


def forge_time(headers: Headers) -> float:
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["date"]).timestamp()
    return time.time()


def is_rate_limit(headers: Headers, reason: str) -> bool:
    spent = headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in headers or "rate limit" in reason.lower()


def cooldown(headers: Headers) -> float:
    """Seconds until the rate limit is renewed, if only the live share of it is left."""
    for prefix in PREFIXES:
        with suppress(KeyError, ValueError):
            if int(headers[f"{prefix}-remaining"]) < int(headers[f"{prefix}-limit"]) * LIVE_SHARE:
                return _until_reset(headers, prefix)
    return 0


class Backoff:
    """The waits of one forge, whose jobs all share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._guess = FIRST_WAIT
        self._ends_at = -math.inf

    def wait(self, headers: Headers) -> float:
        """As long as the reply asks. If it does not say, twice the wait that proved too short."""
        with suppress(KeyError, ValueError):
            return _bounded(int(headers["retry-after"]))
        for prefix in PREFIXES:
            with suppress(KeyError, ValueError):
                if headers[f"{prefix}-remaining"] == "0":
                    return _until_reset(headers, prefix)
        with self._lock:
            now = time.monotonic()
            if now >= self._ends_at:  # else it is the same limit, met by another job
                was_too_short = now < self._ends_at + CALM_SECONDS
                self._guess = min(2 * self._guess, LONGEST_WAIT) if was_too_short else FIRST_WAIT
                self._ends_at = now + self._guess
            return self._guess


def _until_reset(headers: Headers, prefix: str) -> float:
    return _bounded(int(headers[f"{prefix}-reset"]) - forge_time(headers))


def _bounded(wait: float) -> float:
    return min(max(wait, 1), LONGEST_WAIT)
