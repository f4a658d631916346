"""The `patchhound` command. Each command imports its heavy libraries only when it runs."""

import click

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
