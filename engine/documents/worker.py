"""The process that reads one file from standard input. Its last line is JSON, or an exception's name."""

import resource
import signal
import sys

from engine.documents.figures import figures_of
from engine.documents.understanding import receipt_of

_MAX_MEMORY_BYTES = 3_000_000_000


def main() -> None:
    # Ends it even if the server was killed meanwhile.
    signal.alarm(int(float(sys.argv[1])) + 1)
    try:
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
        read = figures_of if sys.argv[2:] == ["Figures"] else receipt_of
        found = read(sys.stdin.buffer.read())
        answer = found.model_dump_json() if found else "null"
    except Exception as error:  # noqa: BLE001 - A damaged file can make a parser raise anything.
        answer = type(error).__name__
    sys.stdout.buffer.write(f"\n{answer}".encode())


if __name__ == "__main__":
    main()
