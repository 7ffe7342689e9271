"""The workspace's own causes and codes, through the commands."""

import asyncio
import json

import pytest

from engine.contracts.inquiry import CodeCount
from engine.reflector.drift import drifts
from engine.reflector.proposals import NotUnderstood, proposal_for, turtle_of
from ontology.causes import causal_graph

PREFIXES = "@prefix : <urn:errand:causes#> .\n@prefix er: <urn:errand:vocabulary#> .\n"


def diagnosis_of(starter):
    return json.loads(starter.errand("tools", "call", "erp", "--as", "sam", "--json").stdout)["diagnosis"]


@pytest.mark.parametrize(
    ("sentence", "label", "parts"),
    [
        ("When the VPN drops, erp times out", "the VPN drops", {"symptoms": ["timeout"], "tools": ["erp"]}),
        (
            "erp answers 503 during the nightly backup",
            "the nightly backup",
            {"symptoms": ["unavailable"], "transient": True},
        ),
        ("月末结账期间，erp返回502", "月末结账", {"symptoms": ["bad_gateway"], "tools": ["erp"], "transient": True}),
        ("VPN 断开时，调用超时", "VPN 断开", {"symptoms": ["timeout"], "tools": []}),
        (
            "A closed ledger causes errcode 60123",
            "A closed ledger",
            {"symptoms": ["error_in_reply"], "codes": ["60123"]},
        ),
        ('a "slow" report\\ makes the pool time out', 'a "slow" report\\', {"via": ["pool_exhausted"]}),
    ],
)
def test_sentence_becomes_nodes_and_edges_that_load(sentence, label, parts):
    new = proposal_for(sentence, causal_graph(), ["erp", "pay"])
    assert (new.label.en, new.model_dump(include=set(parts))) == (label, parts)
    added = causal_graph({"causes/new.ttl": turtle_of(new)}).causes[new.name]
    assert (added.label.en, set(added.leads_to)) == (label, {*new.via, *new.symptoms})


@pytest.mark.parametrize(
    "sentence", ["", "it is broken", "erp times out", "when it rains, " + "x" * 300 + " times out"]
)
def test_sentence_without_a_cause_and_a_symptom_is_not_guessed_at(sentence):
    with pytest.raises(NotUnderstood):
        proposal_for(sentence, causal_graph(), ["erp"])


def test_model_may_name_the_cause_and_a_known_symptom_and_nothing_else():
    said = {"cause_en": "the ledger is closed", "cause_zh": "账期已关闭", "symptom": "busy"}
    new = proposal_for("erp sulks at month end", causal_graph(), ["erp"], said)
    assert (new.name, new.label.of("zh"), new.symptoms) == ("ledger_closed", "账期已关闭", ["busy"])
    with pytest.raises(NotUnderstood):
        proposal_for("erp sulks at month end", causal_graph(), ["erp"], said | {"symptom": "sulking"})


async def test_added_cause_is_diagnosed_and_drawn(starter, backend, tmp_path):
    starter.http_tool("erp", f"{backend.url}/erp")
    backend.script("/erp", *[{"errcode": 60123, "errmsg": "no"}] * 2)
    assert (await asyncio.to_thread(diagnosis_of, starter))["root_cause"] == "unknown"
    sentence = "When the ledger is closed, erp gives code 60123"
    assert "Not added" in starter.errand("causes", "add", sentence, stdin="").stdout
    assert "causes/ledger_closed.ttl" in starter.errand("causes", "add", sentence, "--yes").stdout
    diagnosis = await asyncio.to_thread(diagnosis_of, starter)
    assert (diagnosis["root_cause"], diagnosis["summary"]) == ("ledger_closed", "the ledger is closed")
    assert "ledger_closed: the ledger is closed" in starter.errand("causes", "show", "error_in_reply").stdout
    starter.errand("causes", "show", "--out", tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes()[:4] == b"\x89PNG"
    (row,) = json.loads(starter.errand("causes", "codes", "--json").stdout)
    assert (row["code"], row["times"], row["drift"]) == ("60123", 2, None)


async def test_prometheus_is_evidence_and_its_absence_is_none(starter, backend):
    starter.http_tool("erp", f"{backend.url}/erp")
    starter.write("errand.yaml", starter.read("errand.yaml") + f"prometheus: {{url: '{backend.url}'}}\n")
    (starter.root / "causes").mkdir()
    own = ':db_full a er:Sign ; er:query "pool_used > 0.9" .\n:pool_exhausted er:evidence ( :db_full 100 ) .'
    starter.write("causes/erp.ttl", PREFIXES + own)
    backend.script("/erp", 500, 500, 500)
    series = [{"data": {"resultType": "vector", "result": found}} for found in ([{"value": [1, "1"]}], [])]
    backend.script("/api/v1/query", *series, 503)
    found = [await asyncio.to_thread(diagnosis_of, starter) for _ in range(3)]
    assert [("pool_exhausted" in one["path"], "db full" in one["evidence"]) for one in found] == [
        (True, True),
        (False, False),
        (False, False),
    ]
    assert backend.calls("/api/v1/query")[0].query == [("query", "pool_used > 0.9")]


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        (
            "codes.yaml",
            "# ours\nerp/50012: timeot",
            "codes.yaml:2: error: `timeot` is not a symptom.\n  fix: Did you mean `timeout`?",
        ),
        (
            "x.ttl",
            PREFIXES + ":vpn a er:Cause ;\n er:leadsTo :timeot .",
            "x.ttl:4: error: `er:leadsTo` cannot name `timeot`.",
        ),
        ("x.ttl", PREFIXES + ":vpn a er:Cause ; er:leadTo :timeout .", "Did you mean `leadsTo`?"),
        ("x.ttl", PREFIXES + ":vpn a er:Cause ; er:leadsTo ( :timeout 0 ) .", "`0` is not a number above 0"),
        ("x.ttl", PREFIXES + ':vpn a er:Cause ; er:leadsTo :timeout ; er:category "tools" .', "Did you mean `tool`?"),
    ],
)
def test_check_names_each_mistake(starter, file, text, said):
    (starter.root / "causes").mkdir()
    starter.write(f"causes/{file}", text)
    done = starter.errand("check")
    assert (done.returncode, said in done.stdout + done.stderr) == (1, True), done


@pytest.mark.parametrize(
    ("code", "now", "before", "found"),
    [
        ("50012", (1, 5), (0, 0), "new"),
        ("http_599", (1, 5), (0, 0), "new"),
        ("http_503", (1, 5), (0, 0), None),
        ("timeout", (700, 10_000), (500, 10_000), "moved"),
        ("timeout", (300, 10_000), (500, 10_000), "moved"),
        ("timeout", (1280, 20_000), (500, 10_000), None),
        ("timeout", (50, 60), (5, 60), None),
        ("timeout", (28, 1000), (20, 1000), None),
    ],
)
def test_drift_needs_a_new_code_or_a_real_move(code, now, before, found):
    count = CodeCount(tool="erp", code=code, times=now[0], calls=now[1], times_before=before[0], calls_before=before[1])
    assert [why for why, _ in drifts([count], causal_graph())] == [found] * bool(found)
