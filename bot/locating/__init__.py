"""The localizer at work on a project: answering, training and evaluating."""

from bot.locating.locator import Locator

__all__ = ["Locator"]
