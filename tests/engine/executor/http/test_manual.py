import re
from pathlib import Path

import yaml

from engine.executor.kinds.http.self_check import signature_check
from tests.support.http_system import spec_of

PAGE = Path(__file__).parents[4] / "docs/reference/tools-http.md"


async def test_manuals_examples_are_valid_and_its_sample_is_signed_right(monkeypatch):
    monkeypatch.setenv("BANK_SECRET", "another")
    blocks = re.findall(r"```yaml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    specs = [spec_of(f"effect: read\n{block}") for block in blocks if "url" not in yaml.safe_load(block)]
    findings = [finding.status for spec in specs for finding in await signature_check(spec, {"to": "梅"})]
    assert (len(specs), findings) == (5, ["ok", "ok"])
