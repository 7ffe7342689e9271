"""`--now` is for dry runs. On real state it would expire requests, and post reports on the wrong day."""

from urllib.parse import urlsplit

from bot.cli.output import WrongUsage
from config.settings import Settings
from engine.state.store import Store

# A switch that says on which clock a server last ran.
_CLOCK = "clock"
_REAL, _PRETENDED = "real", "pretended"
_REFUSAL = (
    "--now is refused, because a server has run on this state at the real time, and its requests and schedules would "
    "follow the pretended one. Leave --now out, or rehearse with `errand chat --now` or in a workspace with new state."
)


async def refuse_on_real_state(store: Store, settings: Settings) -> None:
    await store.switches.refresh()
    clock = store.switches.values.get(_CLOCK)
    # State from before the clock was noted counts as real, unless it is being played on the emulators.
    may_be_real = clock is None and not _is_emulated(settings)
    if clock == _REAL or (may_be_real and (await store.runs.count() or await store.schedules.all())):
        raise WrongUsage(_REFUSAL)


async def note_the_clock(store: Store, *, is_pretended: bool) -> None:
    await store.database.write(store.switches.setting(_CLOCK, _PRETENDED if is_pretended else _REAL))


def _is_emulated(settings: Settings) -> bool:
    hosts = {urlsplit(url).hostname for section in settings.messenger_sections for url in section.urls_in_use}
    return bool(hosts) and hosts <= {"127.0.0.1", "localhost", "::1"}
