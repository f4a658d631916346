"""The calls by which a forge is connected and checked, which answering a thread never needs."""

from bot.forges.setup.gitea import GiteaSetup
from bot.forges.setup.github import AppSetup, GitHubSetup
from bot.forges.setup.gitlab import GitLabSetup
from bot.forges.setup.interface import Inspected, WithHooks
from bot.settings import Settings

WITH_HOOKS: dict[str, type[WithHooks]] = {"gitlab": GitLabSetup, "gitea": GiteaSetup}


def inspect(settings: Settings, name: str) -> Inspected:
    """As `connect`, for one forge that has credentials."""
    github, timeout = settings.github, settings.forge_timeout
    if name in WITH_HOOKS:
        return WITH_HOOKS[name](getattr(settings, name), timeout)
    if github.app_id and github.private_key_file:
        return AppSetup(github, timeout, github.app_id, github.private_key_file)
    return GitHubSetup(github, timeout)
