"""Addresses for a comment to link to."""

from urllib.parse import quote


def file_link(base: str, commit: str, path: str, lines: tuple[int, int] | None, anchor: str) -> str:
    link = f"{base}/{commit}/{quote(path, errors='surrogateescape')}"
    return link + anchor.format(*lines) if lines else link


def silent_link(base: str, name: int | str) -> str:
    """Browsers drop the `./`; the pattern by which a forge finds references does not."""
    return f"{base}/./{name}"
