"""Whether the declared questions agree with the tools, the rules and the directory."""

from collections.abc import Iterator

from config import templates
from config.problems import Fault, Problem, suggest
from config.questions import ToolQuestion
from config.workspace import Workspace
from engine.contracts.ports import Catalog
from engine.orchestrator.checks.templates import Parts, reading_faults
from engine.orchestrator.checks.workflows import OF_A_DAY, Checker
from engine.orchestrator.inputs.links import links_of
from ontology.rules import RuleBook


def question_problems(workspace: Workspace, rulebook: RuleBook, catalog: Catalog) -> Iterator[Problem]:
    for question in workspace.questions.values():
        checker = _QuestionChecker(workspace, rulebook, catalog, question.workflow)
        yield from (question.origin.problem(*fault) for fault in checker.faults(question.spec))


class _QuestionChecker(Checker):
    def faults(self, question: ToolQuestion) -> Iterator[Fault]:
        inputs = self.reader.inputs
        yield from self._read_faults((), question.tool, question.args)
        yield from self._inputs_faults(("inputs",), inputs, {})
        yield from self._unfit_inputs()
        yield from self._only_faults(question)
        yield from self._role_faults(question)
        around: Parts = {"requester": self.columns, "today": OF_A_DAY}
        values = around | {name: self._parts_of(kind) for name, kind in inputs.items()}
        yield from reading_faults(("args",), question.args, values, needing_part=self._needing_part)
        shown: Parts = {**around, **dict.fromkeys(inputs, ()), "result": None}
        yield from reading_faults(("answer",), question.answer.variants, shown, wording=True)

    def _unfit_inputs(self) -> Iterator[Fault]:
        for name, kind in self.reader.inputs.items():
            if kind.takes_files or kind.columns or name in links_of(self.workflow):
                fix = "Use a type with one value, or make it a workflow."
                yield ("inputs", name, "type"), f"A question cannot have a {kind.spec.type} as an input.", fix
            if kind.spec.sensitive:
                yield ("inputs", name, "sensitive"), "A question's words are not masked.", "Make it a workflow."

    def _only_faults(self, question: ToolQuestion) -> Iterator[Fault]:
        with_terms = {name: kind for name, kind in self.reader.inputs.items() if kind.is_closed_list}
        for name, codes in question.only.items():
            if name not in with_terms:
                yield ("only", name), f"There is no term input `{name}`.", suggest(name, with_terms)
            elif known := [term.code for term in with_terms[name].terms]:
                for code in set(codes) - set(known):
                    yield ("only", name), f"`{code}` is not a term.", suggest(code, known)

    def _role_faults(self, question: ToolQuestion) -> Iterator[Fault]:
        if question.role:
            yield from self.people.role_faults(("role",), question.role)
        for role in question.about_others:
            yield from self.people.role_faults(("about_others",), role)
        try:
            is_personal = ("requester", None) in templates.references(question.args)
        except templates.TemplateFault:
            # It is reported as badly written.
            return
        if question.about_others and not is_personal:
            fix = "Pass {{ requester.id }} in `args`, or remove `about_others`."
            yield ("about_others",), "The tool is not told whom the question is about.", fix
