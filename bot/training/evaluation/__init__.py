"""Replays a history, to show how good each model would be. No live model is touched."""
