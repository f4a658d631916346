"""What the bot does about a thread. A handler reads the thread as it stands, so it can repeat.

`thread` and `command` decide whether to answer, `answer` takes a draft from `issue` or `pull`,
and `posting` makes the forge show it.
"""
