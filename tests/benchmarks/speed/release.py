"""The whole server against that of another checkout, whose dependencies must be installed too. Both are on SQLite."""

from pathlib import Path

import uvloop

from tests.benchmarks.speed.comparison import compare, deployed, parser_for


async def main(checkout, people, **options):
    async with deployed("release", people, checkout=checkout) as release, deployed("this", people) as this:
        print("release_ratio", await compare(release, this, **options))


if __name__ == "__main__":
    parser = parser_for(__doc__, step_seconds=20, step_factor=1.15)
    parser.add_argument("checkout", type=Path)
    uvloop.run(main(**vars(parser.parse_args())))
