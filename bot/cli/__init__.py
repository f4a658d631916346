"""The `patchhound` command. Each command imports its heavy libraries only when it runs."""

import click

from bot.cli.check import check
from bot.cli.config import config
from bot.cli.demo import demo
from bot.cli.describe import describe
from bot.cli.evaluate import evaluate
from bot.cli.forget import forget
from bot.cli.jobs import jobs
from bot.cli.locate import locate
from bot.cli.serve import serve
from bot.cli.train import train
from models.errors import PatchhoundError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except (PatchhoundError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="patchhound")
def main() -> None:
    """Find the files behind an issue; describe and check a change."""


main.add_command(locate)
main.add_command(describe)
main.add_command(check)
main.add_command(train)
main.add_command(evaluate)
main.add_command(serve)
main.add_command(demo)
main.add_command(jobs)
main.add_command(config)
main.add_command(forget)
