from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save the data folder to FILE, a ZIP archive.

    It holds the databases, models and saved credentials. Clones and caches are left out, since
    they are made again. The service can go on running.
    """
    from rich import filesize

    from storage import layout
    from storage.backup import back_up
    from storage.home import home

    back_up(home(), file)
    click.echo(f"Backed up {home()} to {file} ({filesize.decimal(file.stat().st_size)}).")
    if layout.credentials(home()):
        click.echo("It holds the saved forge credentials, unencrypted. Only you can read it.")
