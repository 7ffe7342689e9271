import json

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.contracts.result import Result
from engine.contracts.schemas import json_schemas

KEYS = st.sampled_from(["$decimal", "$date", "$$date", "$", "a"]) | st.text()
LEAVES = st.none() | st.booleans() | st.integers() | st.text() | st.dates() | st.decimals(allow_nan=False)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)


@settings(derandomize=True, database=None, deadline=None)
@given(VALUES)
def test_any_data_comes_back_from_storage_with_its_types(data):
    assert repr(Result.model_validate_json(Result.success(data).model_dump_json()).data) == repr(data)


async def test_real_plans_results_diagnoses_and_deliveries_fit_the_exported_schemas(office):
    await office.submit("mei", "报销打车费86元")
    (run,) = await office.runs()
    delivery = (await office.chat.rehearsal.store.deliveries.of_run(run.id))[0].delivery
    state, schemas = run.tasks["check_budget"], json_schemas()
    examples = {"plan": run.plan, "result": state.result, "diagnosis": state.recovery.diagnosis}
    for name, example in (examples | {"delivery": delivery, "card": delivery.message.card}).items():
        jsonschema.validate(json.loads(example.model_dump_json()), schemas[name])
    assert not jsonschema.Draft202012Validator(schemas["request"]).is_valid({"text": "with no sender"})
