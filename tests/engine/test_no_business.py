"""Only a workspace knows what a claim or a day of leave is. The engine can read an invoice as a file, and no more."""

import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

ENGINE = Path(__file__).parents[2] / "engine"
BUSINESS = re.compile(
    r"invoice|reimburs|expense|claim|(?:annual|sick|my|of|on|take) leave\b|days_next_year|报销|发票|[请休年病事]假",
    re.IGNORECASE,
)
# What may stand in which files, and why.
ALLOWED = {
    # Kinds of file: how one is read, and what people call one.
    "documents/*": "invoice|发票",
    "contracts/receipt.py": "invoice",
    "conversation/file_commands.py": "invoice|发票",
    "conversation/reading_out.py": "invoice",
    "conversation/gathering/*": "invoice",
    "executor/kinds/table/headings.py": "expense",
    # The readers know everyday words of each language, whatever they are about.
    "nlp/*": ".+",
    # To claim work, a message or an identity is another thing.
    "contracts/ports.py": "claim",
    "executor/agents/*": "claim",
    "run/machine/conclusion.py": "claim an effect",
    "run/machine/manual_tasks.py": '"claim"',
    "i18n/step_wording.py": '"claim"',
    "runtime/*": "claim",
    "state/*": "claim",
    # Names that are stored: the reservations' table and hashes, and a part of a period.
    "state/db/*": "invoice",
    "state/migrations/*": "invoice",
    "state/repositories/reservations.py": 'f"invoice ',
    "orchestrator/inputs/types/period*.py": "days_next_year",
    # Four sentences on a receipt that was used before. A workspace can reword them, and one that does not keeps them.
    "i18n/*": ".*(?:has already been claimed|INVOICE_TAKEN|已经.*报销过了|already claimed the amount|疑似重复报销).*",
    "orchestrator/inputs/receipt_warnings.py": "already claimed the amount",
    # The translations of what is allowed above.
    "i18n/locale/*": "invoice|发票",
}


def mentions(file, text):
    for files, words in ALLOWED.items():
        if fnmatch(file, files):
            text = re.sub(words, "", text, flags=re.IGNORECASE)
    return [
        f"{file}:{number}: {line.strip()}" for number, line in enumerate(text.split("\n"), 1) if BUSINESS.search(line)
    ]


@pytest.mark.parametrize("line", ["run.invoices = []", "def bare_claims():", 'msgstr "请假"', "# days of leave"])
def test_a_mention_is_noticed(line):
    assert mentions("orchestrator/planning/planner.py", line)


def test_the_engine_names_no_invoice_claim_or_leave():
    files = [file for file in ENGINE.rglob("*") if file.suffix in (".py", ".po")]
    assert len(files) > 100
    found = [line for file in files for line in mentions(file.relative_to(ENGINE).as_posix(), file.read_text("utf-8"))]
    assert not found, "\n".join(found)
