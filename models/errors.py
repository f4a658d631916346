"""The one exception whose message is meant for people."""


class PatchhoundError(Exception):
    """A fault that the user can mend. Its message is one sentence that names the cause."""
