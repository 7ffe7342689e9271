"""What a schedule has started and missed, when the server was down or its clock was wrong."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

from engine.state.store import Store
from jobs.schedules import Occurrence, Timetable

# A smaller step back is an ordinary adjustment, and is simply waited out.
CLOCK_SKEW = timedelta(minutes=10)
_MOST_LOOKED_AT = 5000


@dataclass(frozen=True)
class Progress:
    store: Store
    name: str
    timetable: Timetable
    # When the clock was last found to have been ahead. Only reports are given it.
    set_back_at: datetime | None

    def id_of(self, due: Occurrence) -> str:
        """A report that went out days early had nothing to tell, so it is started anew. A workflow never is."""
        usual, set_back = self._usual_id(due), self.set_back_at
        is_anew = set_back and due.wall.date() > set_back.astimezone(self.timetable.office.zone).date()
        return f"{usual} after {set_back}" if is_anew else usual

    async def missed(self, due: Occurrence, since: datetime) -> list[Occurrence]:
        """Those between the last that was started and this one, the earliest first."""
        missed: list[Occurrence] = []
        for earlier in islice(self.timetable.until(due.at - timedelta(seconds=1)), _MOST_LOOKED_AT):
            if earlier.at <= since or await self._was_started(earlier):
                break
            missed.append(earlier)
        return missed[::-1]

    async def last_start(self, now: datetime) -> datetime:
        """`now` if there is none, since a schedule does not make up for the time before it was written."""
        for earlier in islice(self.timetable.until(now), _MOST_LOOKED_AT // 10):
            if await self._was_started(earlier):
                return earlier.at
        return now

    def _usual_id(self, due: Occurrence) -> str:
        return f"schedule:{self.name}:{self.timetable.name_of(due)}"

    async def _was_started(self, due: Occurrence) -> bool:
        return any([await self.store.events.find(name) for name in {self.id_of(due), self._usual_id(due)}])
