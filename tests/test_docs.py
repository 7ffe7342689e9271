"""The examples in the docs are run, and their links followed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.office import open_office

CHECKOUT = Path(__file__).parents[1]
CUT = "cut-here"
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


async def test_workflow_rule_term_and_tools_of_the_docs_work_together(starter, backend, monkeypatch):
    monkeypatch.setenv("ERP_TOKEN", "t")
    starter.write("workflows/restock.yaml", examples("guides/workflows.md", "yaml")[0])
    starter.write("tools/order.yaml", examples("reference/tools-http.md", "yaml")[0] + "sandbox: true")
    starter.edit("tools/order.yaml", "${ERP_URL}", backend.url)
    starter.write("rules/more.ttl", "".join(examples("guides/workflows.md", "turtle")))
    async with open_office(starter) as office:
        assert ("类别", "停车") in (await office.say("mei", "报销车位费20元")).cards("confirmation")["mei"].fields
        await office.say("tom", "order 120 more lamps")
        await office.submit("tom", "LAMP-02")
        await office.click("jun", "approve")
        assert "120 × LAMP-02 ordered." in (await office.click("priya", "approve")).text("tom")
    assert [(call.path, call.body) for call in backend.received] == [
        ("/skus/LAMP-02/orders", {"boxes": 120, "by": "tom@example.com"})
    ]


@pytest.mark.timeout(400)
def test_tutorial_works_as_written(tmp_path):
    """Each file is saved, each command is run, and a block of text is part of what the commands before it printed."""
    script, expected = ["set -e"], []
    tutorial = (CHECKOUT / "docs/getting-started/tutorial.md").read_text(encoding="utf-8")
    for before, kind, block in re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", tutorial):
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


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    # A marked value in an example looks like a link.
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_index_lists_every_page():
    index = CHECKOUT / "docs/README.md"
    listed = {index.parent / file for file in re.findall(r"\]\(([^)#]+)", index.read_text(encoding="utf-8"))}
    assert set(index.parent.rglob("*.md")) - listed == {index}
