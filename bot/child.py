"""Our own child processes, which end when their parent does, however it ends."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any


def start(
    module: str, *args: str, env: Mapping[str, str] | None = None, **options: Any
) -> subprocess.Popen[bytes]:
    """With -P, a `bot` or `models` folder in the working directory cannot stand in for ours."""
    command = [sys.executable, "-P", "-m", module, *args]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=env, **options)


def follow_parent() -> None:
    """Called in the child. Nothing is written to its input, which closes as the parent dies."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent says when to stop
    threading.Thread(target=wait, daemon=True).start()
