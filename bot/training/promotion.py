"""The gate's decision, in words that say why."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models.gate import Comparison, Marks, compare, is_finite
from storage.versions import UNTRAINED


class Decision(NamedTuple):
    promoted: bool
    reason: str
    is_best: bool = False
    beaten_by: int | None = None


def decide(
    candidate: Marks, rivals: Mapping[int, Marks], measures: Sequence[str], held: bool
) -> Decision:
    """`rivals` are the live version, then the best if it is another. `held` follows a rollback."""
    if not (candidate and is_finite(candidate)):
        return Decision(False, "Not promoted: it could not be scored on the held-out items")
    ours = {item: {name: row[name] for name in measures} for item, row in candidate.items()}
    results = {
        number: compare(ours, marks) if is_finite(marks) else Comparison([])
        for number, marks in rivals.items()
    }
    for number, result in reversed(results.items()):
        if result.worse:
            reason = f"Not promoted: it is worse than {_name(number)} ({result.worse})"
            return Decision(False, reason, beaten_by=number)
    live, best = next(iter(results)), next(reversed(results))
    result = results[live]
    is_best = bool(results[best].better or not results[best].differences or best == UNTRAINED)
    if result.better:
        return Decision(True, f"Promoted: it beats {_name(live)} ({result.better})", is_best)
    if not result.differences:
        reason = f"Promoted: {_name(live)} could not be scored on items that it has not learned"
        return Decision(True, reason, is_best)
    level = f"{_name(live)} ({result.differences[0]})"
    if held:
        return Decision(False, f"Not promoted: after a rollback it must beat {level}")
    return Decision(True, f"Promoted: it is level with {level}", is_best)


def _name(number: int) -> str:
    return "the untrained model" if number == UNTRAINED else f"version {number}"
