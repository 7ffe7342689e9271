"""Two workers against one, each on a PostgreSQL of its own, with what a claim costs the database."""

import uvloop

from tests.benchmarks.speed.comparison import compare, deployed, parser_for
from tests.support.postgres import Postgres


async def main(people, **options):
    with Postgres(durable=True) as first, Postgres(durable=True) as second:
        async with (
            deployed("one worker", people, postgres=first) as single,
            deployed("two workers", people, workers=2, postgres=second) as pair,
        ):
            print("two_workers_ratio", await compare(single, pair, **options))


if __name__ == "__main__":
    uvloop.run(main(**vars(parser_for(__doc__, step_seconds=10, step_factor=1.25).parse_args())))
