"""Finds the commands in a comment: lines of its own prose that start with our prefix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.commands.catalogue import PREFIX

MAX_CHARACTERS = 100_000  # read from the start of a comment; GitHub allows 65,536

# Only the rules that can hide a command are on, so `__init__.py` and `a[0](b)` stay as typed.
_MARKDOWN = MarkdownIt("commonmark").disable(
    ["emphasis", "link", "image", "entity", "autolink", "lheading", "reference", "text_join"]
)
_COMMAND = re.compile(rf"\s*{PREFIX}:?(?:\s+(\S+)(.*))?\s*", re.IGNORECASE | re.DOTALL)
# Two kinds of quote that span paragraphs, and that CommonMark does not see as quotes.
_GITLAB_QUOTE = re.compile(r"^>>> *\r?$.*?^>>> *\r?$", re.MULTILINE | re.DOTALL)
_HTML_QUOTE = re.compile(r"<(/?)(?:blockquote|code)\b", re.IGNORECASE)
_WORD = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|'([^']+)'|([^\s,]+)")


@dataclass(frozen=True)
class Command:
    verb: str  # as typed, so it may be misspelt
    text: str = ""

    @property
    def words(self) -> list[str]:
        """Split at spaces and commas, save within quotes or backticks."""
        return ["".join(groups) for groups in _WORD.findall(self.text)]


def may_hold_command(comment: str) -> bool:
    """Quick enough to ask while a webhook waits."""
    return PREFIX in comment.lower()


def parse_commands(comment: str) -> list[Command]:
    matches = map(
        _COMMAND.fullmatch, _prose_lines(comment[:MAX_CHARACTERS].lstrip("\ufeff \t\r\n"))
    )
    return [
        Command((match[1] or "help").lower().rstrip(".,:;!?"), (match[2] or "").strip())
        for match in matches
        if match
    ]


def without_commands(comment: str) -> str:
    """What a comment adds to the discussion."""
    return "\n".join(line for line in comment.splitlines() if not _COMMAND.fullmatch(line))


def _prose_lines(comment: str) -> Iterator[str]:
    """The lines of top-level paragraphs, which leaves out quotes, lists, code and HTML."""
    html_quotes = 0
    for token, following in pairwise(_MARKDOWN.parse(_GITLAB_QUOTE.sub(_quote_lines, comment))):
        if token.type == "html_block":
            tags = _HTML_QUOTE.findall(token.content)
            html_quotes = max(0, html_quotes + tags.count("") - tags.count("/"))
        elif token.type == "paragraph_open" and token.level == html_quotes == 0:
            yield from "".join(map(_as_typed, following.children or [])).split("\n")


def _quote_lines(quote: re.Match[str]) -> str:
    return quote[0].replace("\n", "\n>") + "\n"


def _as_typed(token: Token) -> str:
    match token.type:
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return f"`{token.content}`"
        case "html_inline":
            return "" if token.content.startswith("<!--") else token.content.replace("\n", " ")
        case _:
            return token.markup or token.content
