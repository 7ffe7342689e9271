"""Walking the causal graph from a symptom to its candidates, and testing each against the evidence."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from config.text import Text
from engine.contracts.diagnosis import UNKNOWN, Advice, CauseVerdict, Diagnosis, Suspect
from engine.contracts.health import CallSample
from engine.contracts.plan import Task
from engine.contracts.ports import Health
from engine.contracts.result import CALLERS_FAULTS, ErrorCode, Result
from engine.i18n import _
from engine.i18n.punctuation import COMMA
from engine.reflector.signs import signs_of
from engine.reflector.verdicts import blended, weights_of
from ontology.causal_graph import CausalGraph, Path, Symptom
from ontology.causes import causal_graph

_HEALTHY = Diagnosis(root_cause="none", summary=_("it worked"), confidence=1, impact="none")
_UNEXPLAINED = _("{symptom}, and the cause is not known")
_READ_THE_LOG = _("Read the server's log, and the system's own.")
_WINDOW = _("{failures} of the {calls} calls to this tool in the last 5 minutes failed.")
_CONFIRMED = _("People have named this cause for such failures before.")
_OR_ELSE = _("It may be that: {causes}.")
_SURE_ENOUGH, _SURE_WITHOUT_SIGNS = 0.5, 0.6
# Trying again costs little, so a fair chance that it will pass is enough.
_MAY_PASS = 0.25
# Kept for causes that the graph does not know: a weight, and a share of whatever the evidence favours.
_OTHER_WEIGHT, _OTHER_SHARE = 0.01, 0.02
# A cause that names the system's own code is all but proven by it.
_NAMES_THE_CODE = 1000
_SUSPECTS = 3
_FAULTS_IN_A_ROW = 3
_FAULTS_WITHIN = timedelta(hours=1)
_ADVICE_LASTS = timedelta(minutes=15)


class Reflector:
    def __init__(self, health: Health, sources: Mapping[str, str] | None = None) -> None:
        self._health, self._sources = health, sources

    @cached_property
    def graph(self) -> CausalGraph:
        return causal_graph(self._sources)

    def queries_for(self, tool: str, result: Result) -> dict[str, str]:
        """The Prometheus query of each sign that bears on this failure."""
        result = self._telling(tool, result)
        named = {name for path in self._paths(tool, result) for node in path.nodes for name in node.evidence}
        signs = (self.graph.signs[name] for name in sorted(named))
        return {sign.name: sign.query for sign in signs if sign.query and (not sign.tools or tool in sign.tools)}

    def diagnose(
        self,
        task: Task,
        result: Result,
        tool: str | None = None,
        *,
        verdicts: Iterable[CauseVerdict] = (),
        measured: Collection[str] = (),
    ) -> Diagnosis:
        """`measured` names the signs whose queries gave something."""
        if result.status == "success":
            return _HEALTHY
        tool, now = tool or next(iter(task.required_tools), ""), self._health.clock.now()
        telling, recent = self._telling(tool, result), self._health.samples.recent()
        symptom, signs = self._symptom(tool, telling), signs_of(tool, telling, recent)
        signs |= {name: {} for name in measured}
        weighed = [(_weight(path, signs), path) for path in self._paths(tool, telling)]
        learnt = weights_of(verdicts, tool, symptom.name, signs, now)
        learnt = {name: weight for name, weight in learnt.items() if name in self.graph.causes}
        chances = sorted(blended(_chances(weighed), learnt).items(), key=lambda pair: (-pair[1], pair[0]))
        causes = [(self.graph.causes[name], chance) for name, chance in chances]
        best, confidence = causes[0] if causes else (None, 0)
        path = max((pair for pair in weighed if pair[1].cause is best), key=lambda pair: pair[0], default=(0, None))[1]
        shown = self._shown(signs, path)
        needed = _SURE_ENOUGH if shown or learnt else _SURE_WITHOUT_SIGNS
        cause = best if confidence >= needed else None
        chance_by_reach = dict.fromkeys(("request", "tool", "system"), 0.0)
        for candidate, chance in causes:
            chance_by_reach[candidate.affects] += chance
        reach = max(chance_by_reach, key=chance_by_reach.__getitem__)
        system = telling.exchange.system if telling.exchange else tool
        suspects = [
            Suspect(cause=candidate.name, label=candidate.label, probability=round(chance, 2))
            for candidate, chance in causes[:_SUSPECTS]
        ]
        evidence = [*_facts(tool, result, telling, recent), *shown]
        if cause and learnt.get(cause.name, 0) >= _SURE_ENOUGH / 2:
            evidence.append(_CONFIRMED)
        if best and not cause:
            evidence.append(_OR_ELSE.format(causes=COMMA.join(suspect.label for suspect in suspects)))
        impact = (cause and cause.impact) or (symptom.impact if not cause else "escalate")
        name = cause.name if cause else UNKNOWN
        return Diagnosis(
            root_cause=name,
            summary=cause.label if cause else _UNEXPLAINED.format(symptom=symptom.label),
            category=cause and cause.category,
            confidence=round(confidence, 2),
            impact=impact if task.failure_tolerance_level == "block" else "degradable",
            transient=sum(chance for candidate, chance in causes if candidate.transient) >= _MAY_PASS,
            suggestion=(cause and cause.suggestion) or _READ_THE_LOG,
            evidence=evidence,
            symptom=symptom.name,
            path=[name, *(node.name for node in (path.via if cause and path else ())), symptom.name],
            signs=sorted(signs),
            suspects=suspects,
            fault={"system": system, "tool": f"{tool} ({symptom.name})"}.get(reach),
            advice=_advice_on(tool, self._health.samples.last(tool, _FAULTS_IN_A_ROW), name, now),
        )

    def _telling(self, tool: str, result: Result) -> Result:
        """A call that was held back says nothing itself. The failure that led to that does."""
        if result.error_code != ErrorCode.HELD_BACK:
            return result
        failures = [
            sample.failure for sample in self._health.samples.recent() if sample.tool == tool and sample.failure
        ]
        return failures[-1] if failures else result

    def _symptom(self, tool: str, result: Result) -> Symptom:
        symptom = self.graph.symptom_of(tool, result.codes)
        assert symptom, "every error code has a symptom"
        return symptom

    def _paths(self, tool: str, result: Result) -> list[Path]:
        paths = [
            path
            for path in self.graph.paths[self._symptom(tool, result).name]
            if not path.cause.tools or tool in path.cause.tools
        ]
        named = [candidate for candidate in self.graph.causes.values() if candidate.codes & {*result.codes}]
        by_code = [
            Path(candidate, (), _NAMES_THE_CODE)
            for candidate in named
            if not candidate.tools or tool in candidate.tools
        ]
        return [path for path in paths if not path.cause.codes] + by_code

    def _shown(self, signs: Mapping[str, Mapping[str, object]], path: Path | None) -> list[Text]:
        """Those that speak for the cause, the strongest first."""
        factors = {name: node.evidence[name] for node in (path.nodes if path else ()) for name in node.evidence}
        shown = sorted((name for name in signs if factors.get(name, 1) > 1), key=lambda name: -factors[name])
        labels = ((self.graph.signs[name].label, signs[name]) for name in shown)
        return [label.format(**figures) if figures else label for label, figures in labels]


def _weight(path: Path, signs: Collection[str]) -> float:
    return path.weight * math.prod(node.evidence.get(name, 1) for node in path.nodes for name in signs)


def _chances(weighed: list[tuple[float, Path]]) -> dict[str, float]:
    total, chances = sum(weight for weight, _ in weighed) + _OTHER_WEIGHT, defaultdict[str, float](float)
    for weight, path in weighed:
        chances[path.cause.name] += (1 - _OTHER_SHARE) * weight / total
    return chances


def _facts(tool: str, result: Result, telling: Result, recent: list[CallSample]) -> list[Text]:
    lines = [Text.same(outcome.described) for outcome in ((result,) if telling is result else (result, telling))]
    own = [sample for sample in recent if sample.tool == tool]
    return lines + (
        [_WINDOW.format(failures=sum(bool(sample.failure) for sample in own), calls=len(own))] if own else []
    )


def _advice_on(tool: str, last: Sequence[CallSample], cause: str, now: datetime) -> Advice | None:
    """A tool that has failed several times in a row is best left alone for a while."""
    faults = [sample for sample in last if sample.failure and sample.failure.error_code not in CALLERS_FAULTS]
    if sum(sample.at > now - _FAULTS_WITHIN for sample in faults) < _FAULTS_IN_A_ROW:
        return None
    return Advice(tool=tool, cause=cause, since=now, until=now + _ADVICE_LASTS)
