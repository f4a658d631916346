"""Everything that decides how Patch-CLIP is built and trained."""

from dataclasses import dataclass

LOSSES = ("contrast", "match", "write")


@dataclass(frozen=True)
class Recipe:
    backbone: str = "google/flan-t5-small"  # a T5, by Hugging Face name or folder
    rank: int | None = 16  # of the adapters; None tunes every weight
    frozen_layers: int = 4  # the encoder's lowest, which then need no backward pass
    patch_tokens: int = 160
    subject_tokens: int = 32
    batch: int = 12
    epochs: int = 3
    learning_rate: float = 4e-3
    head_learning_rate: float = 1e-3
    minutes: float = 25
    continued_minutes: float = 4
    losses: tuple[str, ...] = LOSSES

    @property
    def patch_characters(self) -> int:
        return self.patch_tokens * 3

    def can_continue(self, last: "Recipe") -> bool:
        shape = "backbone", "rank", "frozen_layers"
        return all(getattr(self, field) == getattr(last, field) for field in shape)


PRESETS = {
    "small": Recipe(),
    "large": Recipe(
        backbone="google/flan-t5-base",
        rank=None,
        frozen_layers=0,
        patch_tokens=384,
        batch=32,
        epochs=5,
        learning_rate=2e-4,
    ),
}
