"""The bot's own account of itself. Nothing here loads a model.

`scoring` settles the track record, `gathering` reads it with all else that is shown, and `pages`,
`terminal` and `metrics` show those values. `asking` carries a pasted issue to the worker.
"""
