"""Trains a project's models, within one allowance of time."""

import time

from models.progress import Progress, silent
from storage.project import Project

LOCALIZER_SHARE = 0.3  # of the time, when both are trained


def train(
    project: Project,
    only: str | None = None,
    minutes: float | None = None,
    progress: Progress = silent,
    device: str | None = None,
) -> None:
    """`only` is "localizer" or "describer". Each model is live as soon as it is done."""
    started = time.monotonic()
    if only != "describer":
        from bot.locating.training import train_localizer

        train_localizer(project, minutes and minutes * (1 if only else LOCALIZER_SHARE), progress)
    if only != "localizer":
        from bot.describing import train_describer

        spent = (time.monotonic() - started) / 60
        train_describer(project, minutes and max(minutes - spent, minutes / 3), progress, device)
