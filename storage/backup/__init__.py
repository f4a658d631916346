"""Backups of the data folder. `storage.layout` says what belongs in one."""

from storage.backup.restoring import restore
from storage.backup.saving import back_up

__all__ = ["back_up", "restore"]
