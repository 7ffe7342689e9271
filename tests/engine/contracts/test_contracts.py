import json
from pathlib import Path

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.contracts.result import ErrorCode, Result
from engine.contracts.schemas import json_schemas
from engine.executor.health import RecentCalls
from engine.reflector.reflector import Reflector

RELEASED = Path(__file__).with_name("released_schemas.json")
# Since then, as the changelog says.
RENAMED = {"plan": {"invoices"}}
KEYS = st.sampled_from(["$decimal", "$date", "$$date", "$", "a"]) | st.text()
LEAVES = st.none() | st.booleans() | st.integers() | st.text() | st.dates() | st.decimals(allow_nan=False)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)


@settings(derandomize=True, database=None, deadline=None)
@given(VALUES)
def test_any_data_comes_back_from_storage_with_its_types(data):
    assert repr(Result.model_validate_json(Result.success(data).model_dump_json()).data) == repr(data)


def open_to_new_fields(schema):
    return {key: value for key, value in schema.items() if (key, value) != ("additionalProperties", False)}


async def test_real_documents_fit_the_schemas_that_were_released_and_those_of_today(office):
    """Other programs were written against what `errand schema` printed in 0.1.0."""
    released = json.loads(RELEASED.read_text(encoding="utf-8"), object_hook=open_to_new_fields)
    await office.submit("mei", "报销打车费86元")
    (run,) = await office.runs()
    delivery = (await office.chat.dry_run.store.deliveries.of_run(run.id))[0].delivery
    state, today = run.tasks["check_budget"], json_schemas()
    reflector = Reflector(RecentCalls(office.chat.dry_run.clock))
    diagnosis = reflector.diagnose(run.plan.task("pay"), Result.error(ErrorCode.TIMEOUT, "no answer"))
    examples = {"plan": run.plan, "result": state.result, "diagnosis": diagnosis}
    for name, example in (examples | {"delivery": delivery, "card": delivery.message.card}).items():
        document = json.loads(example.model_dump_json())
        jsonschema.validate(document, today[name])
        jsonschema.validate(document, released[name])
    for name, schema in released.items():
        assert schema["properties"].keys() - today[name]["properties"].keys() == RENAMED.get(name, set()), name
        assert set(today[name].get("required", [])) <= set(schema.get("required", [])), name
