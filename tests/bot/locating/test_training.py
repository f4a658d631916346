"""Training and evaluating the localizer, with the real encoder."""

import json

import pytest

from bot.locating import Locator
from models.localizer.ranking import Question
from storage.index import Index
from storage.project import Project
from tests.checkout import DAY, Checkout
from tests.shop import add_history, issue_line, locate, open_shop, patchhound, paths, source


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("shop") / "checkout")
    open_shop(checkout)
    checkout.history = add_history(checkout, 70)
    return checkout


def train(checkout, *args):
    result = patchhound(checkout, "train", "--only", "localizer", *args)
    assert result.exit_code == 0, result.output
    return result.stderr


def card(checkout):
    versions = Project.local(checkout.path).versions("localizer")
    return versions.load(versions.current()).card


def test_a_running_locator_picks_up_the_trained_model(shop):
    locator, question = Locator(Project.local(shop.path)), Question("The postman is late")
    before = locator.locate(question)
    assert train(shop) == "Localizer: version 1.\n"
    after = locator.locate(question)
    assert after.files[0].path == "shop/shipping.py"
    assert after.files[0].score > before.files[0].score
    assert card(shop)["encoder"] == "sentence-transformers/all-MiniLM-L6-v2"


def test_a_model_is_not_used_for_a_commit_before_its_training(shop):
    earlier = shop.history[30][0]
    shop.now += DAY
    backport = shop.git("commit-tree", f"{earlier}^{{tree}}", "-p", earlier, "-m", "Backport")
    before = [locate(shop, "The postman is late", "--rev", rev) for rev in (earlier, backport)]
    train(shop)
    assert [
        locate(shop, "The postman is late", "--rev", rev) for rev in (earlier, backport)
    ] == before


def test_an_issue_counts_only_once_its_fix_is_reached(shop, tmp_path):
    """So changing a held-out issue's fix cannot change its ranking."""
    (asked_at, _), (fix, _) = shop.history[-3], shop.history[-1]
    title, issues, answers = "Gift wrap is torn", tmp_path / "issues.jsonl", []
    for file in ("shop/stock.py", "shop/review.py"):
        issues.write_text(issue_line(7, title, fix, [file], shop.now - 5 * DAY))
        train(shop, "--issues", issues, "--minutes", 0.001)
        answers.append(locate(shop, title, "--rev", asked_at))
        now = locate(shop, title)
        assert now["similar"] == [{"issue": "7", "title": title, "commit": fix, "files": [file]}]
        assert "fixed for the similar issue 7" in now["files"][paths(now).index(file)]["reasons"]
    assert answers[0] == answers[1]
    assert answers[0]["similar"] == []


def test_a_forgotten_issue_is_no_longer_cited(shop, tmp_path):
    issues = tmp_path / "issues.jsonl"
    issues.write_text(issue_line(7, "Gift wrap", shop.history[5][0], ["shop/stock.py"], shop.now))
    train(shop, "--issues", issues, "--minutes", 0.001)
    project = Project.local(shop.path)
    locator = Locator(project)
    assert locator.locate(Question("Gift wrap")).similar
    project.forget_issue("7")
    assert not locator.locate(Question("Gift wrap")).similar


def test_ignored_commits_reach_neither_the_model_nor_the_index(shop, tmp_path):
    hidden = [commit for commit, module in shop.history if module == "shipping"]
    train(shop)
    assert {commit[:12] for commit in hidden} & set(card(shop)["notes"]["learned"])
    revs = tmp_path / "revs"
    revs.write_bytes(("\ufeff# hidden\r\n" + "\r\n".join(hidden)).encode())
    train(shop, "--ignore-revs", revs)
    assert not {commit[:12] for commit in hidden} & set(card(shop)["notes"]["learned"])
    reasons = [
        reason for file in locate(shop, "late postman")["files"] for reason in file["reasons"]
    ]
    assert not any(commit[:7] in reason for commit in hidden for reason in reasons)
    past = Index(Project.local(shop.path)).at(shop.history[-1][0])
    assert past.fixes[:, past.rows_of(["shop/shipping.py"])].sum() == 1  # its first commit


def test_feedback_is_learned(shop):
    project = Project.local(shop.path)
    project.set_feedback("9", "Torn wrap", "", shop.now - 40 * DAY, ["shop/stock.py"], [])
    train(shop)
    assert any(case.startswith("#9:") for case in card(shop)["notes"]["learned"])


def test_a_run_with_no_time_to_check_itself_publishes_nothing(shop):
    assert "too little" in train(shop, "--minutes", 0.0001)


def test_a_short_history_keeps_the_default_ranker(checkout):
    checkout.commit("Start", {"payment.py": source("payment")})
    assert train(checkout) == "Localizer: too little history or time to learn from.\n"
    assert paths(locate(checkout, "refund")) == ["payment.py"]


def test_an_encoder_that_cannot_load_is_named(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATCHHOUND_ENCODER", str(tmp_path))
    result = patchhound(shop, "train", "--only", "localizer")
    assert result.exit_code == 1
    assert f"The pretrained model {tmp_path} did not load" in result.stderr


def test_evaluate_beats_bm25_where_only_history_helps_and_publishes_nothing(shop):
    Project.local(shop.path).set_feedback("9", "Late", "", shop.now, [], ["shop/stock.py"])
    result = patchhound(shop, "evaluate", "--only", "localizer", "--ablations", "--json")
    assert "NaN" not in result.stdout
    evaluation = json.loads(result.stdout)["localizer"]
    trained, bm25 = (evaluation["systems"][name]["MRR"] for name in ("trained", "BM25"))
    assert bm25["high"] < trained["low"] <= trained["value"] <= trained["high"]
    assert {"no GAT", "no contrastive loss", "4 layers"} < evaluation["systems"].keys()
    assert evaluation["coverage"][-1]["share"] == 1
    assert Project.local(shop.path).versions("localizer").current() is None


def test_evaluate_prints_a_table_and_a_chart(shop):
    output = patchhound(shop, "evaluate", "--only", "localizer").stdout
    assert all(part in output for part in ("BM25", "Acc@10", "MAP", "against coverage", "█"))
