"""The manual as a newcomer follows it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CUT = "cut-here"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_tutorial_works_as_written(tmp_path):
    """Each file is saved, each command is run, and a block of text is part of what the commands before it printed."""
    script, expected = ["set -e"], []
    for before, kind, block in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text()):
        if kind == "text":
            script.append(f"echo {CUT}")
            expected.append(block.strip())
        elif kind == "sh":
            script.append(block)
        else:
            file = re.search(r"as\s`(\S+)`:\s*$", before)[1]
            script.append(f"cat > {file} <<'END'\n{block}END")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "COLUMNS": "200"}
    done = subprocess.run(["sh", "-c", "\n".join(script)], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    printed = done.stdout.split(CUT)
    assert len(expected) == 3
    for words, output in zip(expected, printed, strict=False):
        assert words in output
    assert expected[1] not in printed[0]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"
