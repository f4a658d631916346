import os

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8080,
    type=click.IntRange(1, 65535),
    show_default=True,
    help="The port to listen on.",
)
@click.option("--poll", is_flag=True, help="Ask the forge every minute, in place of webhooks.")
@click.option("--dry-run", is_flag=True, help="Do everything but write to a forge; log instead.")
def serve(host: str, port: int, poll: bool, dry_run: bool) -> None:
    """Receive webhooks, and comment on issues and pull requests."""
    from bot.service import server

    if poll:
        os.environ["PATCHHOUND_POLL"] = "true"  # which the worker's process reads too
    server.serve(host, port, dry_run)
