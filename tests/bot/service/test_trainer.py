"""The child's own work is tested end to end. Here a stand-in does what a test needs of it."""

import subprocess
import sys

import pytest

from bot.service import child
from storage.runs import Runs


@pytest.fixture
def train_with(service, hooked, monkeypatch):
    """Have a repository's first answer start a training run that is this Python code."""

    def start_training(code):
        def start(module, folder, *_, **options):
            return subprocess.Popen([sys.executable, "-c", code, folder], **options)

        monkeypatch.setattr(child, "start", start)
        service.start(train_minutes=1)
        hooked.open_issue("A crash when I save")
        service.run_until(lambda: [job.task for job in service.worker.running] == ["train"])

    return start_training


KEEPS_WRITING = """
import os, sys, time
for _ in range(6000):
    os.makedirs(sys.argv[1], exist_ok=True)
    time.sleep(0.01)
"""


def test_training_holds_up_no_comment_and_outlasts_a_stop(service, hooked, train_with):
    train_with(KEEPS_WRITING)
    issue = hooked.open_issue("A socket timeout")
    service.run_until(lambda: hooked.comments(issue))
    service.tasks.stopping.set()
    service.worker.run()
    (job,) = [job for job in service.store.jobs.all() if job.task == "train"]
    assert (job.attempts, job.leased_until, job.failed) == (0, 0, False)


def test_deleting_a_repository_ends_its_training_and_leaves_nothing(service, hooked, train_with):
    train_with(KEEPS_WRITING)
    hooked.delete()
    service.settle()
    assert not service.store.folder(hooked.repo.key).exists()


def test_a_failed_run_is_listed_with_its_last_words(service, train_with):
    train_with("raise SystemExit('No room on the disk.')")
    assert service.settle(failures=1) == ["Training ended with status 1. No room on the disk."]


def test_a_run_that_is_killed_is_recorded(service, hooked, train_with):
    train_with("import os; os.kill(os.getpid(), 9)")
    service.settle(failures=1)
    (run,) = Runs(service.store.folder(hooked.repo.key)).recent(1)
    assert (run.model, run.failed, "signal 9" in run.reason) == ("localizer", True, True)
