"""What a check changes in an alert's state. Nothing here reads or sends anything."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

from config.alerts import Alert
from config.calendars import DAY
from engine.contracts.alert import AlertState, Firing, Group, Reading, Watched
from engine.contracts.hashes import short_hash

PREFIX = "alert-"
FORGOTTEN_AFTER = 7 * DAY
# More cards than this in so long are a storm, whose groups then share one card, at most this often.
_MOST_CARDS, _STORM_SPAN, _STORM_PAUSE = 4, timedelta(minutes=15), timedelta(minutes=5)
# What goes wrong again this soon is flapping, and must then stay well for as long.
_FLAPPING = timedelta(minutes=30)
# A silence means something once this many rows would usually have come. By chance, one in a thousand is so long.
_ROWS_MISSED = 7
_JUDGED = ("ok", "near", "breach")


@dataclass
class News:
    fired: list[Firing] = field(default_factory=list)
    # Cards that some of their groups have left, and those that all have, with or without a figure.
    shrunk: list[Firing] = field(default_factory=list)
    recovered: list[Firing] = field(default_factory=list)
    abandoned: list[Firing] = field(default_factory=list)
    missing: list[Group] = field(default_factory=list)
    back: list[Group] = field(default_factory=list)
    source_failed: bool = False
    source_is_back: bool = False
    lacks_history: bool = False


def alert_id_of(card_id: str) -> str:
    return card_id.removeprefix(PREFIX).partition("-")[0]


def set_clock_back(state: AlertState, alert: Alert, now: datetime) -> None:
    """Nothing may wait for a time that only a wrong clock has reached."""

    def capped(moment: datetime | None) -> datetime | None:
        return moment and min(moment, now)

    for one in state.groups:
        one.first_seen, one.last_seen = min(one.first_seen, now), min(one.last_seen, now)
        one.breached_since, one.calm_since = capped(one.breached_since), capped(one.calm_since)
        one.recovered_at = capped(one.recovered_at)
    for firing in state.firings:
        longest = alert.snooze if firing.snoozed_by else alert.escalate_after
        firing.due_at = firing.due_at and min(firing.due_at, now + longest)
    state.cards_at = [min(moment, now) for moment in state.cards_at]
    state.storm_at, state.missing_at = capped(state.storm_at), capped(state.missing_at)
    state.readable_since = capped(state.readable_since)


@dataclass
class Check:
    state: AlertState
    alert: Alert
    end: datetime
    now: datetime
    news: News = field(default_factory=News)

    def __post_init__(self) -> None:
        set_clock_back(self.state, self.alert, self.now)
        self.state.checked_at, self.state.end = self.now, self.end

    def failed(self, fault: str) -> News:
        """Everything that is open stays open."""
        state = self.state
        if state.fault is None:
            self.news.source_failed = True
            state.is_source_flapping = self._is_within(state.readable_since, _FLAPPING)
        state.fault, state.readable_since = fault, None
        for one in state.groups:
            one.reading, one.calm_since = Reading(one.reading.group, "no_data"), None
        return self.news

    def read(self, readings: list[Reading]) -> News:
        state, known = self.state, {one.reading.group: one for one in self.state.groups}
        self._note_source()
        watched = {reading.group: self._noted(known.get(reading.group), reading) for reading in readings}
        for firing in list(state.firings):
            self._settle(firing, watched)
        firing_groups = {group for firing in state.firings for group in firing.open_groups}
        state.groups = [one for group, one in watched.items() if group in firing_groups or self._is_kept(one)]
        self._fire([one for one in state.groups if one.reading.group not in firing_groups and self._is_due(one)])
        self._note_gaps(firing_groups)
        if not state.has_told_of_history and any(reading.verdict == "too_little_history" for reading in readings):
            self.news.lacks_history = state.has_told_of_history = True
        return self.news

    def _is_within(self, moment: datetime | None, span: timedelta) -> bool:
        return moment is not None and self.now - moment < span

    def _note_source(self) -> None:
        state = self.state
        if state.fault is None:
            return
        state.readable_since = state.readable_since or self.now
        if not (state.is_source_flapping and self._is_within(state.readable_since, _FLAPPING)):
            state.fault, state.readable_since, self.news.source_is_back = None, self.now, True

    def _noted(self, one: Watched | None, reading: Reading) -> Watched:
        now, every = self.now, self.alert.interval
        one = one or Watched(reading, now, now, reading.rows)
        if reading.value is not None:
            # The time since it was last seen counts as empty windows, if checks found it so.
            gap = max(now - one.last_seen, every)
            rows = reading.rows * (every / gap if one.reading.value is None else 1)
            one.usual_rows += (rows - one.usual_rows) * min(gap / min(now - one.first_seen + every, DAY), 1)
            one.last_seen = now
        one.reading, one.was_judged = reading, one.was_judged or reading.verdict in _JUDGED
        one.breached_since = (one.breached_since or now) if reading.verdict == "breach" else None
        one.calm_since = (one.calm_since or now) if reading.verdict in ("ok", "near") else None
        return one

    def _is_kept(self, one: Watched) -> bool:
        return one.reading.value is not None or (one.was_judged and self._is_within(one.last_seen, FORGOTTEN_AFTER))

    def _is_due(self, one: Watched) -> bool:
        holds_for = self.alert.holds_for or timedelta()
        return one.breached_since is not None and not self._is_within(one.breached_since, holds_for)

    def _has_recovered(self, one: Watched) -> bool:
        if self.alert.recovers_after or self.alert.is_daily:
            calm_for = self.alert.recovers_after or timedelta()
        elif one.is_flapping:
            calm_for = _FLAPPING
        else:
            calm_for = min(self.alert.length, _FLAPPING) if one.reading.verdict == "near" else timedelta()
        return one.calm_since is not None and not self._is_within(one.calm_since, calm_for)

    def _settle(self, firing: Firing, watched: dict[Group, Watched]) -> None:
        recovered = {group for group in firing.open_groups if self._has_recovered(watched[group])}
        for group in recovered:
            watched[group].recovered_at, watched[group].is_missing = self.now, False
        firing.open_groups = [group for group in firing.open_groups if group not in recovered]
        is_given_up = not any(self._is_kept(watched[group]) for group in firing.open_groups)
        if is_given_up:
            self.state.firings.remove(firing)
            (self.news.abandoned if firing.open_groups else self.news.recovered).append(firing)
        elif recovered:
            self.news.shrunk.append(firing)

    def _fire(self, due: list[Watched]) -> None:
        state = self.state
        state.cards_at = [moment for moment in state.cards_at if self._is_within(moment, _STORM_SPAN)]
        is_storm = len(state.cards_at) + len(due) > _MOST_CARDS
        if not due or (is_storm and self._is_within(state.storm_at, _STORM_PAUSE)):
            return
        for one in due:
            one.is_flapping, one.is_missing = self._is_within(one.recovered_at, _FLAPPING), False
        readings = sorted((one.reading for one in due), key=lambda reading: (-self._distance(reading), reading.group))
        for together in [readings] if is_storm else [[reading] for reading in readings]:
            # Every worker would give it this id, and no other card has it.
            digest = short_hash(f"{state.version} {self.end} {together[0].group}")
            groups = [reading.group for reading in together]
            self.news.fired.append(Firing(f"{PREFIX}{state.id}-{digest}", self.now, self.end, together, groups))
        state.firings += self.news.fired
        state.cards_at += [self.now] * min(len(due), _MOST_CARDS)
        state.storm_at = self.now if is_storm else state.storm_at

    def _distance(self, reading: Reading) -> Decimal:
        marks = [mark for mark in (reading.usual, self.alert.above, self.alert.below) if mark is not None]
        return min(abs((reading.value or Decimal()) - mark) for mark in marks)

    def _note_gaps(self, firing_groups: set[Group]) -> None:
        state, may_tell = self.state, not self._is_within(self.state.missing_at, _STORM_PAUSE)
        for one in state.groups:
            group, is_silent = one.reading.group, one.reading.verdict == "no_data"
            if one.is_missing and one.reading.value is not None:
                one.is_missing = False
                self.news.back.append(group)
            elif is_silent and may_tell and not one.is_missing and (group in firing_groups or self._is_missed(one)):
                one.is_missing, state.missing_at = True, self.now
                self.news.missing.append(group)

    def _is_missed(self, one: Watched) -> bool:
        """An empty window is nothing new for a group that has a row now and then."""
        windows = 1 + (self.now - one.last_seen) / self.alert.length
        is_regular = self.alert.is_daily or one.usual_rows * windows >= _ROWS_MISSED
        return self.alert.no_data == "tell" and is_regular
