"""`describe`, `check` and the describer's training, as a person, a hook or a script calls them."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from click.testing import CliRunner

from bot.cli import main
from bot.describing import Describer, evaluate_describer, train_describer
from models.artifact import Artifact
from models.errors import PatchhoundError
from models.patchclip.model import FORMAT, Stored
from storage.project import Project
from tests.tiny_t5 import added_line, commit_history

CODE = {"cart.py": "def empty_basket():\n    pass\n"}
WRONG = "Add RetryPolicy to the client"


@pytest.fixture
def run(checkout):
    checkout.commit("Start", {"cart.py": ""})
    return lambda *args: CliRunner().invoke(main, [*map(str, args), "--repo", str(checkout.path)])


def test_it_takes_the_staged_change_a_commit_or_a_range(checkout, run):
    checkout.stage(CODE)
    assert run("describe").stdout.startswith("Add empty_basket to cart.py\n\n**Top level**")
    assert run("check", "-m", "Add empty_basket").stdout == "No mismatch found.\n"
    checkout.commit(WRONG, {})
    assert json.loads(run("describe", "HEAD", "--json").stdout)["title"].startswith("Add empty_")
    for revision in ("HEAD", "HEAD~1..", "HEAD~1...main"):
        assert "`RetryPolicy`" in json.loads(run("check", revision, "--json").stdout)["reasons"][0]
    assert [run("check", "HEAD", *flags).exit_code for flags in ([], ["--strict"])] == [0, 1]


def test_a_batch_is_answered_line_by_line(run, tmp_path):
    batch = tmp_path / "batch.jsonl"
    diff = added_line("cart.py", "def empty_basket(): pass")
    lines = [{"id": 1, "diff": diff, "message": None}, {"id": "b", "diff": "", "message": WRONG}]
    batch.write_text("\ufeff" + "\r\n".join(map(json.dumps, lines)))
    described, checked = (
        [json.loads(line) for line in run(verb, "--batch", batch).stdout.splitlines()]
        for verb in ("describe", "check")
    )
    assert [(a["id"], a["title"][:5]) for a in described] == [(1, "Add e"), ("b", "Empty")]
    assert [answer["mismatch"] for answer in checked] == [False, True]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["describe"], "Nothing is staged"),
        (["describe", "nowhere"], "There is no commit 'nowhere'"),
        (["check", "main..nowhere"], "There is no commit 'nowhere'"),
        (["check"], "Give one thing to check"),
    ],
)
def test_a_mistake_gets_one_sentence(run, args, cause):
    result = run(*args)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_manifests_hooks_work_in_a_real_commit(checkout, run, capfd, monkeypatch):
    manifest = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"
    for hook in yaml.safe_load(manifest.read_text()):
        script = checkout.path / ".git/hooks" / hook["stages"][0]
        command = f"{shlex.quote(str(Path(sys.executable).parent))}/{hook['entry']}"
        script.write_text(f'#!/bin/sh\nexec {command} "$1"\n')
        script.chmod(0o755)
    monkeypatch.setenv("GIT_EDITOR", "true")
    checkout.stage(CODE)
    checkout.git("commit", "-q", "--verbose", "--signoff")
    written = checkout.git("log", "-1", "--format=%B")
    assert written == "Add empty_basket to cart.py\n\nSigned-off-by: Test <test@example.com>"
    (checkout.path / ".git/hooks/commit-msg").unlink()
    checkout.commit("#123 fix the crash", {"cart.py": "total = 2\n"})
    assert checkout.git("log", "-1", "--format=%B") == "#123 fix the crash"
    assert capfd.readouterr().err == ""


def test_hooks_warn_but_leave_the_authors_message_alone(checkout, run, tmp_path):
    draft = tmp_path / "COMMIT_EDITMSG"
    draft.write_text(f"{WRONG}\n# Add `Comment`.\n")
    assert run("check", "--hook", draft).output == ""  # as in `git commit --amend`
    checkout.stage(CODE)
    run("describe", "--hook", draft)
    assert draft.read_text().startswith(WRONG)
    result = run("check", "--hook", draft)
    assert (result.exit_code, result.stdout.count("\n- ")) == (0, 1)


@pytest.mark.parametrize("args", [["describe"], ["check", "--strict"]])
def test_a_fault_in_a_hook_does_not_stop_the_commit(checkout, run, tmp_path, args):
    versions = Project.local(checkout.path).versions("describer")
    versions.publish(Artifact(b"broken", {"format": FORMAT}))
    checkout.stage(CODE)
    draft = tmp_path / "COMMIT_EDITMSG"
    draft.write_text("\n")
    result = run(*args, "--hook", draft)
    assert (result.exit_code, result.stderr.count("\n"), draft.read_text()) == (0, 1, "\n")
    assert result.stderr.startswith("Patchhound skipped this commit: ")


def test_an_amended_commit_is_checked_whole(checkout, run, tmp_path):
    draft = tmp_path / "COMMIT_EDITMSG"
    checkout.commit("Add empty_basket to the cart", CODE)
    checkout.stage({"total.py": "total = 2\n"})
    for subject, status in [("Add empty_basket to the cart", 0), ("Add empty_basket to a cart", 1)]:
        draft.write_text(f"{subject}\n")
        result = run("check", "--strict", "--hook", draft)
        assert (result.exit_code, result.stderr) == (status, "")


def test_each_commit_of_a_range_is_checked_against_its_own_diff(checkout, run):
    checkout.commit("Add empty_basket to the cart", CODE)
    checkout.commit("Remove empty_basket from the cart", {"cart.py": ""})
    assert run("check", "HEAD~2..").stdout == "No mismatch found.\n"
    checkout.commit("Bump version to 2", {"VERSION": "2\n"})
    wrong = checkout.commit(WRONG, CODE)
    (reason,) = json.loads(run("check", "HEAD~2..", "--json").stdout)["reasons"]
    assert reason.startswith(f"{wrong[:8]}: ")
    assert run("check", "HEAD~2..", "-m", "Add empty_basket", "--strict").exit_code == 0


def test_a_conflicted_merge_names_its_files(checkout, run):
    checkout.git("branch", "other")
    checkout.commit("Ours", CODE)
    checkout.git("switch", "-q", "other")
    checkout.commit("Theirs", {"cart.py": "total = 2\n"})
    with pytest.raises(subprocess.CalledProcessError):
        checkout.git("merge", "main")
    assert run("describe").stderr == "Error: Resolve and stage the conflicts in cart.py first.\n"


@pytest.fixture
def project(checkout, tiny_t5, monkeypatch):
    monkeypatch.setenv("PATCHHOUND_BACKBONE", tiny_t5)
    commit_history(checkout)
    return Project.local(checkout.path)


def test_a_new_version_is_picked_up_continued_and_purged_of_ignored_commits(checkout, project):
    describer, versions = Describer(project), project.versions("describer")
    question = added_line("shop/cart.py", "timer = 1"), "feat(cart): add support for timer"
    untrained = describer.check(*question).score
    train_describer(project, None)
    assert describer.check(*question).score != untrained
    train_describer(project, None)
    assert versions.load(2).card["continued"]

    secret = checkout.git("rev-parse", "HEAD~40")
    assert secret in Stored(versions.load(2)).unpack("seen")
    project.ignore_commits([secret])
    train_describer(project, None)
    assert secret not in Stored(versions.load(3)).unpack("seen")
    assert len(Stored(versions.load(3)).unpack("precedents")[0]) == 63


def test_a_named_commit_is_answered_from_the_history_before_it(checkout, project):
    def run(*args):
        result = CliRunner().invoke(main, [*args, "--json", "--repo", str(checkout.path)])
        return json.loads(result.stdout)

    message, files = "Retry SMTP with backoff", {"total.py": "total = 2\n"}
    checkout.stage(files)
    verdict, suggestion = run("check", "-m", message), run("describe")
    checkout.commit(message, {})
    checkout.commit(f"{message} again", {"total.py": "total = 3\n"})
    assert run("check", "HEAD~1") == verdict
    train_describer(project, None)
    assert run("check", "HEAD~1") == verdict
    assert run("check", "HEAD~2..HEAD~1")["score"] == verdict["score"]
    assert run("describe", "HEAD~1") == suggestion

    checkout.stage(CODE)
    trained = run("check", "-m", WRONG)
    checkout.commit(WRONG, {})
    assert run("check", "HEAD") == trained


def test_a_version_that_has_read_an_ignored_commit_is_not_used(checkout, project):
    describer, held_back = Describer(project), checkout.git("rev-parse", "HEAD")
    question = added_line("shop/cart.py", "timer = 1"), "feat(cart): add support for timer"
    project.ignore_commits([held_back])
    without = describer.check(*question)
    project.ignore_commits([])
    train_describer(project, None)
    assert describer.check(*question) != without
    project.ignore_commits([held_back])
    assert describer.check(*question) == without


def test_evaluation_compares_with_baselines_and_publishes_nothing(project):
    figures = evaluate_describer(project, None)
    assert figures["patchhound"]["random_auc"] > 0.8
    assert 0 < figures["nearest commit"]["rouge_l"] < 100
    assert project.versions("describer").current() is None


def test_a_short_history_trains_nothing_and_still_answers(checkout, run):
    assert run("train", "--only", "describer").exit_code == 0
    assert Project.local(checkout.path).versions("describer").current() is None
    assert run("describe", "HEAD").stdout.startswith("Add cart.py")


def test_a_missing_gpu_is_named(checkout, run, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(PatchhoundError, match="no CUDA device"):
        train_describer(Project.local(checkout.path), None, device="cuda")
