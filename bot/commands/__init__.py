"""Slash commands: which there are, how they are read, and how their paths are matched."""
