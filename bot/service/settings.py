"""The operator's settings that only the service reads."""

from typing import Annotated

from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt

from bot.service.schedule import cron_trigger
from bot.settings import Settings

CATCH_UP_MINUTES, POLL_MINUTES = 30, 1


def _cron_or_off(line: str) -> str:
    if line.strip().lower() == "off":
        return ""
    cron_trigger(line)
    return line


class ServiceSettings(Settings):
    workers: PositiveInt = 4  # repositories answered at once
    loaded_repositories: PositiveInt = 8  # whose models stay in memory
    poll: bool = False  # no webhooks come
    catch_up_minutes: PositiveFloat | None = None
    train_minutes: NonNegativeFloat | None = None  # a limit for each run; 0 turns training off
    train_cron: Annotated[str, AfterValidator(_cron_or_off)] = "0 2 * * *"
    night_minutes: PositiveFloat = 240  # of training, for all repositories together

    @property
    def catch_up_seconds(self) -> float:
        return 60 * (self.catch_up_minutes or (POLL_MINUTES if self.poll else CATCH_UP_MINUTES))

    @property
    def trains(self) -> bool:
        return self.train_minutes != 0
