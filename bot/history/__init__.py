"""Collects a hosted repository's fixed issues and merged pull requests."""

from bot.history.collector import collect

__all__ = ["collect"]
