"""GitHub, GitLab and Gitea behind one interface. Nothing outside this package tells them apart."""

from bot.forges.interface import Forge
from bot.settings import Settings


def connect(settings: Settings) -> dict[str, Forge]:
    """Each forge that has credentials, by name. No call is made."""
    return {}
