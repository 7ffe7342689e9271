"""Holding an emulator to the record of a live check, as `errand doctor --live --record` writes it."""

from collections.abc import Iterator

from adapters.emulators.screen import Json


def differences(recorded: list[Json], replayed: list[Json]) -> list[str]:
    """Between one messenger's traffic on its platform, and that of the same check on its emulator."""
    found = [difference for entry in recorded for difference in _differences(entry, replayed)]
    return list(dict.fromkeys(found))


def _differences(entry: Json, replayed: list[Json]) -> Iterator[str]:
    if entry.get("note") == "malformed":
        yield "The platform sent an event that the adapter could not read."
    # What only the person or the clock brought about, such as another button's click, has no counterpart.
    key = "call" if "call" in entry else "event"
    if not (counterparts := [other for other in replayed if key in entry and other.get(key) == entry[key]]):
        return
    if key == "event":
        if entry not in counterparts:
            yield f"{entry[key]}: the platform sent {entry}, and the emulator {counterparts[0]}."
    elif not (alike := [other for other in counterparts if _outcome(other) == _outcome(entry)]):
        yield f"{entry[key]}: the platform answered {_outcome(entry)}, and the emulator {_outcome(counterparts[0])}."
    # The platform may say more than the emulator, but the adapter must not come to rely on what it does not say.
    elif invented := min((_keys(other.get("answer")) - _keys(entry.get("answer")) for other in alike), key=len):
        yield f"{entry[key]}: only the emulator answers with {', '.join(sorted(invented))}."


def _outcome(entry: Json) -> str:
    return f"HTTP {entry['status']} with code {entry.get('code', 0)}"


def _keys(shape: object, path: str = "") -> set[str]:
    """Each value's place, with its type."""
    if isinstance(shape, dict):
        return {key for name, item in shape.items() for key in _keys(item, f"{path}.{name}".lstrip("."))}
    if isinstance(shape, list):
        return {key for item in shape for key in _keys(item, f"{path}[]")}
    return {f"{path} ({shape})"} if path else set()
