"""One repository's clone and models, each opened when it is first needed."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from storage.clones import Clone
from storage.project import Project

if TYPE_CHECKING:
    from bot.describing import Describer
    from bot.locating import Locator


class Workspace:
    def __init__(
        self,
        folder: Path,
        make_locator: Callable[[Project], "Locator"],
        make_describer: Callable[[Project], "Describer"],
    ) -> None:
        self.folder = folder
        self.clone = Clone(folder)
        self._make_locator = make_locator
        self._make_describer = make_describer

    @cached_property
    def project(self) -> Project:
        return Project(self.folder, self.clone.repository)

    @cached_property
    def locator(self) -> "Locator":
        return self._make_locator(self.project)

    @cached_property
    def describer(self) -> "Describer":
        return self._make_describer(self.project)

    def forget_issue(self, number: int) -> None:
        if self.folder.exists():
            self.project.forget_issue(str(number))

    def paths(self, *command: str) -> list[str]:
        """The paths that a git command lists."""
        name, *arguments = command
        listing = self.clone.repository.text(name, "--name-only", "-z", *arguments)
        return listing.split("\0")[:-1]
