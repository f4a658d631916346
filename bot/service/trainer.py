"""Training, in a child process that yields the CPU to comments and holds no credentials."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import get_args

from bot.forges.values import ForgeName
from bot.service import child
from bot.settings import PREFIX
from models.errors import PatchhoundError
from storage.clones import Clone
from storage.project import Project
from storage.runs import Run, Runs
from storage.service import Store
from storage.service.jobs import Job
from storage.versions import MODELS

_CREDENTIALS = tuple(f"{PREFIX}{forge.upper()}" for forge in get_args(ForgeName))


class Interrupted(Exception):
    """The service is stopping. The job is left for its next start."""


def run(store: Store, job: Job, minutes: float | None, stopping: threading.Event) -> None:
    env = {
        key: value for key, value in os.environ.items() if not key.upper().startswith(_CREDENTIALS)
    }
    arguments = [str(store.folder(job.repository)), *([str(minutes)] if minutes else [])]
    started_at = time.time()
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
            if process.returncode < 0 and store.jobs.holds(job):
                _record_crash(store.folder(job.repository), started_at, -process.returncode)
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise PatchhoundError(f"Training ended with status {process.returncode}. {said}")


def _record_crash(folder: Path, started_at: float, signal: int) -> None:
    """The child records its own runs, but not the one in which it was killed."""
    runs = Runs(folder)
    ended = [run for run in runs.recent(len(MODELS)) if run.started_at >= started_at]
    began = ended[0].started_at + ended[0].seconds if ended else started_at
    reason = f"Training failed: it was ended by signal {signal}, as when memory runs out."
    for model in MODELS[len(ended) :][:1]:
        runs.add(Run(model, began, time.time() - began, "local", False, None, reason, failed=True))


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

    project = Project(Path(folder), Clone(Path(folder)).repository)
    try:
        train(project, minutes=float(minutes) if minutes else None)
    except PatchhoundError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
