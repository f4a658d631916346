"""The operator's settings that only the service reads."""

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from bot.settings import Settings


class ServiceSettings(Settings):
    workers: PositiveInt = 4  # repositories answered at once
    loaded_repositories: PositiveInt = 8  # whose models stay in memory
    catch_up_minutes: PositiveFloat = 30
    train_minutes: NonNegativeFloat | None = None  # a limit for each run; 0 turns training off
