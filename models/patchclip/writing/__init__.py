"""Suggests a subject and a description for a change."""
