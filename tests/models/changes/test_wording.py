"""An edit word by word, and a document's headings."""

import pytest

from models.changes.diff import parse
from models.changes.wording import headings, swaps


def edit(old, new):
    return parse(f"diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-{old}\n+{new}\n")


def test_swaps_are_the_runs_that_differ():
    change = edit("See http://a.example/x for the  old way", "See http://b.example/ for the way")
    assert swaps(change.files) == [("http://a.example/x", "http://b.example/"), ("old", "")]


def test_an_edit_too_long_to_compare_has_none():
    assert swaps(edit("a " * 200, "b " * 200).files * 10) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "text\n## `Opening` hours\n```\n# a comment\n```\n"),
        ("a.rst", "text\n\nOpening hours\n-------------\n"),
        ("a.adoc", "== Opening hours\n"),
        ("a.html", '<h2 id="x">Opening <b>hours</b></h2>'),
    ],
)
def test_headings_are_found_without_their_markup(path, text):
    assert [title for _, title in headings(path, text)] == ["Opening hours"]
