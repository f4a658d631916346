"""Writes a message for a change, and judges whether a description matches it."""
