"""What the service's own processes need to start, log and end together."""

from bot.child import follow_parent, start
from bot.service.logs import set_up_logging

__all__ = ["follow_parent", "set_up_logging", "start"]
