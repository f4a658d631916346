"""Ranks the files and functions that an issue's fix is likely to change."""
