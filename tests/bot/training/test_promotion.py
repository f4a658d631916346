"""The gate's decisions, on made-up marks."""

import math

import numpy as np
import pytest

from bot.training.promotion import decide
from storage.versions import UNTRAINED


def marks(level, seed, items=range(150)):
    """Items differ far more than models do, so only a paired test can tell two apart."""
    hardness = np.random.default_rng(0).normal(0, 1, 200)
    luck = np.random.default_rng(seed).normal(0, 0.1, 200)
    luck -= luck[list(items)].mean()
    return {str(n): {"MRR": level + hardness[n] + luck[n]} for n in items}


def gate(candidate, rivals, must_win=""):
    return decide(candidate, rivals, ["MRR"], must_win)


@pytest.mark.parametrize(
    ("level", "promoted", "is_best", "said"),
    [
        (0.55, True, True, "Promoted: it beats version 1"),
        (0.505, True, False, "Promoted: it is level with version 1"),
        (0.495, True, False, "Promoted: it is level with version 1"),
        (0.45, False, False, "Not promoted: it is worse than version 1"),
    ],
)
def test_a_candidate_is_promoted_unless_worse_by_more_than_noise(level, promoted, is_best, said):
    decision = gate(marks(level, 1), {1: marks(0.5, 2)})
    assert (decision.promoted, decision.is_best) == (promoted, is_best)
    assert decision.reason.startswith(said)


def test_a_slow_slide_is_stopped_by_the_best_version():
    live, level = 1, 0.5
    for night in range(2, 30):
        rivals = {live: marks(level, live)} | {1: marks(0.5, 1)}
        decision = gate(marks(level - 0.005, night), rivals)
        if not decision.promoted:
            break
        assert not decision.is_best
        live, level = night, level - 0.005
    assert live > 1
    assert level > 0.47
    assert decision.beaten_by == 1


def test_after_a_rollback_level_is_not_enough():
    assert not gate(marks(0.5, 1), {1: marks(0.5, 2)}, "after a rollback").promoted
    assert gate(marks(0.6, 1), {1: marks(0.5, 2)}, "after a rollback").promoted


def test_a_loss_in_one_measure_is_not_made_up_by_another():
    ours = {str(n): {"writing": 9, "matching": n % 2} for n in range(50)}
    theirs = {str(n): {"writing": 1, "matching": 1} for n in range(50)}
    decision = decide(ours, {UNTRAINED: theirs}, ["writing", "matching"])
    assert "worse than the untrained model (matching 0.500 against 1.000" in decision.reason


def test_only_the_items_that_neither_has_learned_are_compared():
    assert "on 40 held-out items" in gate(marks(0.5, 1), {1: marks(0.5, 2, range(40))}).reason


def test_a_nan_never_goes_live_and_never_keeps_a_sound_model_out():
    broken = marks(0.9, 1) | {"7": {"MRR": math.nan}}
    assert not gate(broken, {1: marks(0.5, 2)}).promoted
    assert gate(marks(0.5, 2), {1: broken, UNTRAINED: marks(0.4, 3)}).promoted


def test_nothing_is_promoted_without_a_comparison():
    assert not gate(marks(0.5, 1), {1: {}}).promoted
