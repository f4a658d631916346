"""Training, in a child process that yields the CPU to comments and holds no credentials."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryFile
from typing import get_args

from bot.forges.values import ForgeName
from bot.service import child
from bot.settings import PREFIX
from models.errors import PatchhoundError
from storage.clones import Clone
from storage.project import Project
from storage.service import Store
from storage.service.jobs import Job

_CREDENTIALS = tuple(f"{PREFIX}{forge.upper()}" for forge in get_args(ForgeName))


class Interrupted(Exception):
    """The service is stopping. The job is left for its next start."""


def run(store: Store, job: Job, minutes: float | None, stopping: threading.Event) -> None:
    env = {
        key: value for key, value in os.environ.items() if not key.upper().startswith(_CREDENTIALS)
    }
    arguments = [str(store.folder(job.repository)), *([str(minutes)] if minutes else [])]
    with TemporaryFile() as errors:
        with child.start(__name__, *arguments, env=env, stderr=errors) as process:
            while not _has_ended(process):
                if stopping.is_set() or not store.jobs.holds(job):
                    process.kill()
        if not store.repositories.get(job.repository):
            store.forget(job.repository, last_job=job.id)  # again, now that nothing writes there
        elif process.returncode and stopping.is_set():
            raise Interrupted
        elif process.returncode:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise PatchhoundError(f"Training ended with status {process.returncode}. {said}")


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(timeout=0.5)
    except subprocess.TimeoutExpired:
        return False
    return True


def main(folder: str, minutes: str = "") -> None:
    child.follow_parent()
    os.setpriority(os.PRIO_PROCESS, 0, 19)
    from bot.training import train

    clone = Clone(Path(folder))
    train(Project(Path(folder), clone.repository), minutes=float(minutes) if minutes else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
