"""Measurements of the status page."""
