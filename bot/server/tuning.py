"""The interpreter's settings for a server."""

import gc
import sys

# How long a thread that builds a report keeps the interpreter from the event loop. The default is five times this.
_SWITCH_SECONDS = 0.001
# Nearly everything that an event makes is freed by its reference count.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def tune_interpreter() -> None:
    """Once everything is loaded. What exists by then lasts, so the collector need not look at it again."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
