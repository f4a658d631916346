"""GitHub Actions and GitLab CI."""

from bot.forges.ci.clients import CiForge
from bot.forges.ci.occasion import Occasion, read_occasion

__all__ = ["CiForge", "Occasion", "read_occasion"]
