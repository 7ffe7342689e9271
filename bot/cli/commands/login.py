"""`errand console login`."""

from datetime import UTC, datetime
from pathlib import Path

from bot.cli.commands.operations import operator
from bot.cli.output import CommandFailed, WrongUsage, print_json
from bot.cli.stores import store_of
from bot.console.links import address_of, link_for
from config.problems import suggest
from config.workspace import read_workspace
from engine.state.repositories.sessions import LINK_LASTS


async def print_link(root: Path, person_id: str | None, *, as_json: bool) -> None:
    workspace, now = read_workspace(root), datetime.now(UTC)
    settings, directory = workspace.settings, workspace.directory
    person = directory.get(person_id) if person_id else next(iter(directory.holders(settings.operators)), None)
    if person is None and person_id:
        raise WrongUsage(
            f"`{person_id}` is not in {directory.file}. {suggest(person_id, [known.id for known in directory])}"
        )
    if person is None:
        raise CommandFailed(f"Nobody holds the role `{settings.operators}`. Give it to someone, or use --as ID.")
    if not settings.http.enabled:
        raise CommandFailed("The server has no port, and so no console. Set `http.enabled` to true.")
    async with store_of(root) as store:
        # The server may have been given another port or clock than this command knows of.
        servers = [heard for heard in await store.workers.all() if now - heard.at < settings.workers.dead_after]
        server = max(servers, key=lambda heard: heard.at).report if servers else None
        address = address_of(settings, server.address if server else None)
        link = await link_for(person, address, store, now + server.clock_shift if server else now)
        await store.administer(operator(), "console_link_printed", now, person=person.id)
    if as_json:
        print_json({"url": link, "person": person.id, "expires_at": (now + LINK_LASTS).isoformat()})
    else:
        print(f"This signs {person.name} in once, within {LINK_LASTS.seconds // 60} minutes:\n{link}")
