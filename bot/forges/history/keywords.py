"""The words by which a commit or a pull request claims to close an issue."""

import re

_VERB = r"\b(close[sd]?|fix(e[sd])?|resolve[sd]?)"


def closes(text: str, repository: str, number: int) -> bool:
    name = re.escape(repository)
    issue = rf"(({name})?#|https?://\S+/{name}/(-/)?(issues|work_items)/){number}\b"
    return re.search(rf"{_VERB}:?\s+{issue}", text, re.IGNORECASE) is not None
