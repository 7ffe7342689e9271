"""OpenTelemetry spans. Their ids follow from the run's own, so any worker can add to a trace, days later too.

No span holds anything that a person wrote.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import TYPE_CHECKING

from config.operations import Telemetry

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import SpanProcessor

Attributes = Mapping[str, str | int | float | bool | None]
# For log lines.
TRACE_ID: ContextVar[str] = ContextVar("trace_id", default="")
ROOT = "run"


def span_id(trace_id: str, key: str) -> str:
    return hashlib.sha256(f"{trace_id} {key}".encode()).hexdigest()[:16]


def is_trace_id(name: str) -> bool:
    return len(name) == 32 and not name.strip("0123456789abcdef")


def context_of(trace_id: str, key: str) -> dict[str, str]:
    """W3C trace context, with the span of that key as the parent."""
    return {"traceparent": f"00-{trace_id}-{span_id(trace_id, key)}-01"} if is_trace_id(trace_id) else {}


class Tracer:
    def __init__(self) -> None:
        self._processor: SpanProcessor | None = None

    @property
    def is_on(self) -> bool:
        return self._processor is not None

    @contextmanager
    def exporting(self, settings: Telemetry, worker: str) -> Iterator[None]:
        if not settings.otlp_url:
            yield
            return
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        url, secret = settings.otlp_url.rstrip("/").removesuffix("/v1/traces"), settings.otlp_authorization
        headers = {"Authorization": secret.get_secret_value()} if secret else None
        exporter = OTLPSpanExporter(f"{url}/v1/traces", headers=headers, timeout=3)
        self._resource = Resource({"service.name": "errand", "service.instance.id": worker})
        self._processor = processor = BatchSpanProcessor(exporter, max_queue_size=20_000, schedule_delay_millis=1000)
        try:
            yield
        finally:
            self._processor = None
            processor.shutdown()  # type: ignore[no-untyped-call]

    def span(
        self,
        name: str,
        trace_id: str,
        key: str,
        start: datetime,
        end: datetime,
        attributes: Attributes,
        error: str = "",
    ) -> None:
        """One that has ended. `key` tells it from the trace's others, and all hang from the one with the key ROOT."""
        if self._processor is None or not is_trace_id(trace_id):
            return
        from opentelemetry.sdk.trace import ReadableSpan
        from opentelemetry.sdk.util.instrumentation import InstrumentationScope
        from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

        own, root = (
            SpanContext(int(trace_id, 16), int(span_id(trace_id, one), 16), False, TraceFlags(TraceFlags.SAMPLED))
            for one in (key, ROOT)
        )
        self._processor.on_end(
            ReadableSpan(
                name,
                own,
                None if key == ROOT else root,
                self._resource,
                {label: value for label, value in attributes.items() if value is not None},
                status=Status(StatusCode.ERROR, error) if error else Status(),
                start_time=round(start.timestamp() * 1e6) * 1000,
                end_time=round(end.timestamp() * 1e6) * 1000,
                instrumentation_scope=InstrumentationScope("errand"),
            )
        )


TRACER = Tracer()
