"""Values in a report's file that no row has, although some row has nearly that."""

from collections.abc import Iterator
from difflib import get_close_matches

from config.text import Text
from engine.i18n import _
from jobs.reports.data.dataset import Dataset
from jobs.reports.formats import clip, one_line
from jobs.reports.own_rows import same_name

_NO_ROW = _("The report's file names “{wanted}” under “{column}”. No row has that, and some have “{near}”.")
# Among so many, some value is always near.
_MOST_VALUES = 500


def misspellings(dataset: Dataset) -> Iterator[Text]:
    report = dataset.report
    wanted = {
        (condition.column, str(value))
        for measure in report.all_measures.values()
        for part in measure.parts
        for condition in part.conditions
        for value in condition.values
        if not condition.is_on_numbers
    }
    if rule := report.own_rows:
        wanted |= {(rule.column, value) for values in rule.values.values() for value in values}
    for column, value in sorted(wanted):
        # Codes such as 500 and 502 are near by nature.
        names = {} if any(map(str.isdigit, value)) else {same_name(name): name for name in dataset.values_of(column)}
        if same_name(value) in names or len(names) > _MOST_VALUES:
            continue
        for near in get_close_matches(same_name(value), names, n=1, cutoff=0.85):
            yield _NO_ROW.format(wanted=value, column=column, near=clip(one_line(names[near]), 40))
