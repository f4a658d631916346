"""A forge's REST API, with each way of failing turned into a `ForgeError`.

Left alone, PyGithub and python-gitlab repeat writes, sleep through rate limits and follow
redirects into other repositories. So every reply is judged here, before they see it.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import requests
from requests.utils import parse_header_links

from bot.forges.errors import ForgeError, Gone, Moved, RateLimited, Refused, Unavailable
from bot.forges.values import SHAPE_ERRORS, Json

T = TypeVar("T")
Headers = Mapping[str, str]
# (verb, path, query, body) -> the reply's headers and JSON
Send = Callable[[str, str, Json, Json | None], tuple[Headers, Any]]

DEFAULT_WAIT = 60
LONGEST_WAIT = 3600
LIVE_SHARE = 0.5  # of a rate limit, which background work leaves alone
LIMIT_HEADERS = ("x-ratelimit", "ratelimit")  # how GitHub's and GitLab's begin
PASSING_FAULTS = {401, 407, 408, 409}


class Api:
    """Calls made with one token, by one thread. `send` must go through `session`."""

    def __init__(self, title: str, token: str, session: requests.Session, send: Send) -> None:
        self._title = title
        self._send = send
        self._latest: Headers = {}

        def judge(reply: requests.Response, **_: object) -> None:
            self._latest = reply.headers
            if reply.status_code not in (200, 201, 204):
                raise _failure(title, token, reply)

        session.hooks["response"].append(judge)

    def call(self, verb: str, path: str, read: Callable[[Any], T], body: Json | None = None) -> T:
        with self._reaching(verb, path):
            return read(self._send(verb, path, {}, body)[1])

    def get(self, path: str, read: Callable[[Any], T]) -> T:
        return self.call("GET", path, read)

    def write(self, verb: str, path: str, **body: object) -> None:
        self.call(verb, path, lambda _: None, body or None)

    def remove(self, path: str) -> None:
        """Delete what may be gone already."""
        with suppress(Gone):
            self.write("DELETE", path)

    def rows(
        self, path: str, read: Callable[[Json], T | None], within: str = "", **query: object
    ) -> list[T]:
        """Every page's rows, but for those read as None. `within` is the key that holds them."""
        found: list[T] = []
        with self._reaching("GET", path):
            while True:
                headers, page = self._send("GET", path, query, None)
                values = map(read, page[within] if within else page)
                found += [value for value in values if value is not None]
                if not (following := _next_page(headers)):
                    return found
                # Only its query: the token goes to no address that a reply names.
                query |= dict(parse_qsl(urlsplit(following).query))

    def page(self, path: str, read: Callable[[Json], T], **query: object) -> tuple[list[T], bool]:
        """One page's rows, and whether another page follows."""
        with self._reaching("GET", path):
            headers, rows = self._send("GET", path, query, None)
            return list(map(read, rows)), bool(_next_page(headers))

    def clock(self) -> float:
        """The forge's own time, as of its latest reply."""
        with suppress(KeyError, ValueError):
            return parsedate_to_datetime(self._latest["date"]).timestamp()
        return time.time()

    def rest(self) -> float:
        """Seconds until the rate limit is renewed, if only the live share of it is left."""
        for prefix in LIMIT_HEADERS:
            with suppress(KeyError, ValueError):
                names = (f"{prefix}-{name}" for name in ("limit", "remaining", "reset"))
                limit, remaining, reset = (int(self._latest[name]) for name in names)
                if remaining < limit * LIVE_SHARE:
                    return _bounded(reset - self.clock())
        return 0

    @contextmanager
    def _reaching(self, verb: str, path: str) -> Iterator[None]:
        call = f"{verb} {path}"
        try:
            yield
        except requests.Timeout:
            raise Unavailable(f"{self._title} did not answer {call} in time.") from None
        except requests.exceptions.SSLError:
            raise Unavailable(f"{self._title}'s TLS certificate could not be verified.") from None
        except SHAPE_ERRORS:
            raise Unavailable(f"The answer to {call} is not what {self._title} sends.") from None
        except requests.RequestException:
            raise Unavailable(f"The connection to {self._title} failed on {call}.") from None


def iso_time(unix_time: float) -> str:
    return datetime.fromtimestamp(max(unix_time, 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _next_page(headers: Headers) -> str | None:
    links = parse_header_links(headers.get("link", ""))
    return next((link["url"] for link in links if link.get("rel") == "next"), None)


def _bounded(wait: float) -> float:
    return min(max(wait, 1), LONGEST_WAIT)


def _failure(title: str, token: str, reply: requests.Response) -> ForgeError:
    status, reason = reply.status_code, reply.reason
    with suppress(*SHAPE_ERRORS):
        answer = reply.json()
        reason = answer.get("message") or answer["error"]
    reason = str(reason).replace(token, "[token]") if token else str(reason)
    reason = " ".join(reason.split())[:200].rstrip(".")
    call = f"{reply.request.method} {urlsplit(reply.url).path}"
    message = f"{title} answered {call} with {status}: {reason}."

    if status == 429 or (status == 403 and _is_rate_limit(reply.headers, reason)):
        return RateLimited(message, _bounded(_wait(reply.headers)))
    if 300 <= status < 400:
        return Moved(message, status)
    if status in (404, 410):
        return Gone(message, status)
    if 400 <= status < 500 and status not in PASSING_FAULTS:
        return Refused(message, status)
    return Unavailable(message, status)


def _is_rate_limit(headers: Headers, reason: str) -> bool:
    spent = headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in headers or "rate limit" in reason.lower()


def _wait(headers: Headers) -> float:
    with suppress(KeyError, ValueError):
        return int(headers["retry-after"])
    for prefix in LIMIT_HEADERS:
        with suppress(KeyError, ValueError):
            if headers[f"{prefix}-remaining"] == "0":
                return int(headers[f"{prefix}-reset"]) - time.time()
    return DEFAULT_WAIT
