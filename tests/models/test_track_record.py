import random

import pytest

from models.track_record import corrected, fingerprint, fit_shift


def results(count, claimed, real):
    chance = random.Random(0)
    return [(claimed, chance.random() < real) for _ in range(count)]


@pytest.mark.parametrize(("claimed", "real"), [(0.9, 0.5), (0.5, 0.8), (0.75, 0.75)])
def test_many_results_bring_the_confidence_to_the_real_rate(claimed, real):
    shift = fit_shift(results(200, claimed, real))
    assert corrected(claimed, shift) == pytest.approx(real, abs=0.07)


def test_few_results_move_it_little_and_none_not_at_all():
    assert fit_shift([]) == 0
    assert 0.7 < corrected(0.8, fit_shift([(0.8, False)] * 2)) < 0.8


def test_the_worst_record_keeps_the_order_of_issues_and_a_non_report_at_zero():
    shift = fit_shift([(0.9, False)] * 200)
    stated = [corrected(confidence, shift) for confidence in (0, 0.1, 0.5, 0.9)]
    assert stated[0] == 0 < stated[1] < stated[2] < stated[3] < 0.15


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Fix `total` in the cart (#12)", True),
        ("Fix total in the cart. (#12) (group/shop!7)\r\n", True),
        (
            "Draft: fix total\r\nin the cart\r\n\r\nCloses #3\r\nCo-authored-by: A <a@example.com>",
            True,
        ),
        (
            "Fix total in the cart\n\nReviewed-on: https://example.com/1\nSee merge request a/b!7",
            True,
        ),
        ("Fix total in the basket (#12)", False),
        ("Fix total in the cart (again)", False),
        ("Fix total in the cart\n\nIt was rounded twice.", False),
    ],
)
def test_what_a_forge_adds_is_no_edit(text, same):
    assert (fingerprint(text) == fingerprint("Fix `total` in the cart")) is same
