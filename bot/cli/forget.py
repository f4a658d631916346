import time

import click

from models.errors import PatchhoundError


@click.command()
@click.argument("repository")
def forget(repository: str) -> None:
    """Remove a hosted repository's clone, models, jobs and settings.

    REPOSITORY is its full name, such as OWNER/NAME, or its key, such as github-1234.
    Its comments stay on the forge. Remove its webhook or the App too, or it will come back.
    """
    from bot.forges.values import Repo
    from storage.project import home
    from storage.service import Store

    stores = Store.existing(home())
    known = [Repo.model_validate_json(k.data) for store in stores for k in store.repositories.all()]
    keys = sorted({r.key for r in known if repository.lower() in (r.name.lower(), r.key)})
    if not keys:
        raise PatchhoundError(f"No repository called {repository} is known in {home()}.")
    if len(keys) > 1:
        raise PatchhoundError(f"{repository} could be {' or '.join(keys)}: give one of these.")
    for store in stores:
        while store.jobs.is_busy(keys[0]):
            time.sleep(0.1)
        store.forget(keys[0])
    click.echo(f"Forgot {repository}.")
