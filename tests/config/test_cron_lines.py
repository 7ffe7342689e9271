"""A cron line of another dialect is told what is wrong with it."""

import pytest
from pydantic import TypeAdapter, ValidationError

from config.schedules import WrittenSchedule


@pytest.mark.parametrize("line", ["0 0 9 * * 1", "0 9 * *", "0 0 9 ? * MON 2027"])
def test_a_cron_line_with_too_many_or_too_few_fields_is_told_so(line):
    with pytest.raises(ValidationError, match="a cron line has five fields"):
        TypeAdapter(WrittenSchedule).validate_python(line)
