"""What the bot says about itself, beneath an answer or in a reply."""

from bot.commands.catalogue import PREFIX, VERBS
from bot.rendering.comment import Section
from bot.rendering.text import code, prose

MUTED = Section("Muted: this comment changes only on command. `/patchhound unmute` undoes that.")
TRAINING = Section("Training is queued. Later answers will use the new models.")
NO_TRAINING = Section("Training is turned off on this server.")


def commands(kind: str) -> Section:
    items = [
        f"{code(f'{PREFIX} {name} {verb.arguments}'.strip())}: {verb.effect}"
        for name, verb in VERBS.items()
        if verb.kind in (None, kind)
    ]
    return Section("**Commands**", items)


def config_fault(fault: str) -> Section:
    return Section("**The last valid settings stay in force.**", [prose(fault)])


def refusal(cause: str) -> Section:
    return Section(prose(cause))
