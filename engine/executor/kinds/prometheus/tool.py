"""The samples of a query in some stretches of time, as rows.

A sample at a time describes the stretch that ends then. Its row is dated at that stretch's start, so the sample at
midnight counts on the day that has just ended.
"""

import asyncio
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from config.prometheus import Prometheus
from config.tools.prometheus import AT, VALUE, WINDOW, PrometheusToolSpec, code_of, over
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.contracts.rows import MAX_ROWS, Rows
from engine.executor.kinds.http import HttpPool
from engine.executor.kinds.prometheus.client import Client, Series, client_for

# Prometheus refuses more than 11,000 for a series.
MOST_POINTS = 10_000
_AT_ONCE = 4
_DECIMALS = 12
# No sum could hold a larger value exactly. It is blank, as Inf is.
_LARGEST = 1e19


class _Ask(NamedTuple):
    """One request. The step of `times` is the length that each sample describes."""

    times: range
    # For an instant query, the length that was asked for, of which less may have passed.
    window: int | None = None


_Answers = list[tuple[_Ask, list[Series]]]


def window_text(seconds: float) -> str:
    """What the rows of an instant query have in the column `$window`."""
    return f"{seconds:.0f}s"


@dataclass(frozen=True)
class PrometheusTool:
    spec: PrometheusToolSpec
    settings: Prometheus
    pool: HttpPool

    async def __call__(self, call: Call) -> object:
        client, now = client_for(self.settings, self.spec.server, self.pool), int(time.time())
        pieces = [(int(start.timestamp()), int(end.timestamp())) for start, end in call.args["pieces"]]
        # Prometheus would answer for the next five minutes too, with its latest samples.
        asks = [ask for start, end in pieces if start < now for ask in self._asks(start, min(end, now), end - start)]
        if sum(len(ask.times) for ask in asks) > MAX_ROWS:
            raise ToolFailure(ErrorCode.TOO_LARGE, f"there would be more than {MAX_ROWS:,} steps: make `step` longer")
        answers: _Answers = []
        for at in range(0, len(asks), _AT_ONCE):
            found = await asyncio.gather(*(self._answers(client, ask) for ask in asks[at : at + _AT_ONCE]))
            answers += [answer for some in found for answer in some]
            if sum(len(series.samples) for _, some in answers for series in some) > MAX_ROWS:
                fix = "make `step` longer, or keep fewer labels with `sum by`"
                raise ToolFailure(ErrorCode.TOO_LARGE, f"there are more than {MAX_ROWS:,} samples: {fix}")
        return await asyncio.to_thread(self._rows, answers)

    def _asks(self, start: int, end: int, whole: int) -> Iterator[_Ask]:
        if self.spec.step is None:
            yield _Ask(range(end, end + 1, end - start), whole)
            return
        step = int(self.spec.step.total_seconds())
        times = range(start + step, end + 1, step)
        if (end - start) % step:
            # The last step takes in what is left over, which alone could be too short to hold two scrapes.
            times = times[:-1]
            yield _Ask(range(end, end + 1, end - (times[-1] if times else start)))
        yield from (_Ask(times[at : at + MOST_POINTS]) for at in range(0, len(times), MOST_POINTS))

    async def _answers(self, client: Client, ask: _Ask) -> _Answers:
        times = ask.times
        query = over(self.spec.query, times.step)
        if len(times) == 1:
            return [(ask, await client.instant(query, times[0]))]
        try:
            return [(ask, await client.range(query, times))]
        except ToolFailure as failure:
            if failure.result.error_code != ErrorCode.TOO_LARGE:
                raise
        half = len(times) // 2
        return await self._answers(client, _Ask(times[:half])) + await self._answers(client, _Ask(times[half:]))

    def _rows(self, answers: _Answers) -> Rows:
        labels = self._labels([series for _, some in answers for series in some])
        is_instant = self.spec.step is None
        rows = Rows([AT, VALUE, *labels, *([WINDOW] if is_instant else [])])

        def cells() -> Iterator[list[str | None]]:
            for (times, window), some in answers:
                starts: dict[float, str] = {
                    end: datetime.fromtimestamp(end - times.step, UTC).isoformat() for end in times
                }
                for series in some:
                    rest = [*map(series.labels.get, labels), *([window_text(window)] if window else [])]
                    if any(end not in starts for end, _ in series.samples):
                        fix = "Turn off its alignment of queries to the step"
                        raise ToolFailure(ErrorCode.BAD_REPLY, f"the server answered for other times than asked. {fix}")
                    yield from ([starts[end], _number(value), *rest] for end, value in series.samples)

        rows.add(cells())
        return rows

    def _labels(self, found: Sequence[Series]) -> list[str]:
        """One that no series has is blank if the query names it. Otherwise it is likely a slip, so it is no column."""
        present = {label for series in found for label in series.labels}
        if clash := present & {AT, VALUE}:
            fix = "Leave it out with `sum without`, or rename it with label_replace()"
            raise ToolFailure(ErrorCode.BAD_STATEMENT, f"the label `{min(clash)}` has the name of a column. {fix}")
        named = re.findall(r"\w+", code_of(self.spec.query))
        blank = {column for column in self.spec.columns if column in named or not found}
        return sorted((present | blank) - {AT, VALUE, WINDOW})


def _number(value: float) -> str | None:
    """Of a float's digits 15 are real, so 59.99999999999999 is 60."""
    return f"{round(value, _DECIMALS) + 0.0:.15g}" if abs(value) < _LARGEST else None
