import json

import jsonschema
import yaml


def errors(starter, file):
    text = starter.read(file)
    schema = (starter.root / file).parent / text.splitlines()[0].partition("$schema=")[2]
    validator = jsonschema.Draft202012Validator(json.loads(schema.read_text(encoding="utf-8")))
    return [error.message for error in validator.iter_errors(yaml.safe_load(text))]


def test_every_starter_file_fits_the_schema_that_it_names_and_a_typo_does_not(starter):
    files = [str(path.relative_to(starter.root)) for path in starter.root.rglob("*.yaml")]
    # The limits of documents have no schema.
    files = [file for file in files if not file.startswith("knowledge/")]
    assert len(files) > 10
    assert {file: errors(starter, file) for file in files} == {file: [] for file in files}
    for file, key in (
        ("errand.yaml", "operators:"),
        ("workflows/leave.yaml", "approver:"),
        ("tools/pay.yaml", "sandbox:"),
    ):
        starter.edit(file, key, f"x{key}")
        assert errors(starter, file)
