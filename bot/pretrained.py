"""The pretrained models that the settings call for, each with the function that loads it."""

from collections.abc import Callable

from bot.training.settings import TrainingSettings
from models.encoder import DEFAULT_ENCODER, load_encoder


def pretrained_models() -> dict[str, Callable[[str], object]]:
    from models.patchclip.neural.backbone import load_backbone

    settings = TrainingSettings.load()
    backbones = settings.recipe.backbone, settings.for_this_machine().recipe.backbone
    encoders = DEFAULT_ENCODER, settings.encoder_name
    return dict.fromkeys(encoders, load_encoder) | dict.fromkeys(backbones, load_backbone)
