"""From a sentence about a new fault to nodes and edges for the causal graph."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping

from config.text import Written
from engine.contracts.inquiry import NewCause
from engine.nlp.spans import normalise
from ontology.causal_graph import CausalGraph, Node
from ontology.causes import CAUSES
from ontology.turtle import ER

MAX_SENTENCE_CHARACTERS = 300
_MAX_LABEL_CHARACTERS = 80
_CLAUSES = re.compile(
    r"[,;，；。:：]|\.\s|\b(?:because of|because|due to|caused by|whenever|when|while|during"
    r"|after|causes|makes|leads to|so)\b"
    r"|因为|由于|导致|造成|引起|所以|的时候|期间|(?<![超小暂同临及])时",
    re.IGNORECASE,
)
_STATUS = re.compile(r"(?<![\w.])([45][0-9]{2})s?(?![0-9a-z_]|\.[0-9])", re.ASCII)
_OWN_CODE = re.compile(
    r"(?:errcode|error code|code|错误码|返回码)\s*[=:：]?\s*(-?[0-9]{1,9}|[A-Z][A-Z0-9_.-]{2,47})(?<!\.)"
)
_PASSES = re.compile(
    r"temporar|for a (?:while|few|moment)|briefly|by itself|nightly|every night|during"
    r"|暂时|一会|短暂|自行|自动恢复|期间"
)
_ABOUT_DATA = re.compile(r"\b(?:requester|user|employee|someone) (?:enters|types|gives|mistypes)|填错|输错|填写错误")


class NotUnderstood(Exception):
    pass


def proposal_for(
    sentence: str, graph: CausalGraph, tools: Collection[str], suggested: Mapping[str, object] | None = None
) -> NewCause:
    """`suggested` is a language model's reading, of which only what fits the graph is used. Raises NotUnderstood."""
    sentence, model = " ".join(sentence.split()), suggested or {}
    if len(sentence) > MAX_SENTENCE_CHARACTERS or not sentence.isprintable():
        raise NotUnderstood
    clauses = [clause.strip(" .当在") for clause in _CLAUSES.split(sentence) if clause.strip(" .当在")]
    causal = next((clause for clause in clauses if not (_symptoms_in(clause, graph) or _codes_in(clause))), None)
    effects = sentence.replace(causal, " ", 1) if causal else sentence
    symptoms, codes = _symptoms_in(effects, graph), _codes_in(effects)
    symptoms = symptoms or [name for name in graph.symptoms if name == model.get("symptom")]
    symptoms = symptoms or (["error_in_reply"] if codes else [])
    labels = [_label(model.get(key)) or _label(causal) for key in ("cause_en", "cause_zh")]
    if not (symptoms and labels[0] and labels[1]):
        raise NotUnderstood
    named = [
        name
        for name in sorted(tools)
        if re.search(rf"(?<![a-z0-9_]){re.escape(name)}(?![a-z0-9_])", normalise(sentence))
    ]
    is_data = _ABOUT_DATA.search(normalise(sentence)) or model.get("category") == "data"
    return NewCause(
        name=_name_for(labels[0], graph),
        label=Written({"en": labels[0], "zh": labels[1]}),
        category="data" if is_data else "tool",
        transient=bool(_PASSES.search(normalise(sentence))) or model.get("passes") == "yes",
        via=_named_in(sentence, graph.intermediates.values()),
        symptoms=symptoms,
        tools=named,
        codes=codes,
    )


def turtle_of(new: NewCause) -> str:
    def quoted(words: Iterable[str]) -> str:
        return ", ".join(json.dumps(word, ensure_ascii=False) for word in words)

    reach = 'er:impact "blocker"' if new.category == "data" else f'er:affects "{"tool" if new.codes else "system"}"'
    lines = [
        f":{new.name} a er:Cause",
        "rdfs:label " + ", ".join(f"{quoted([words])}@{language}" for language, words in new.label.variants.items()),
        f'er:category "{new.category}" ; er:transient {str(new.transient).lower()} ; {reach}',
        *([f"er:forTool {quoted(new.tools)}"] if new.tools else []),
        *([f"er:code {quoted(new.codes)}"] if new.codes else []),
        "er:leadsTo " + ", ".join(f":{name}" for name in (*new.via, *new.symptoms)),
    ]
    prefixes = {"": CAUSES, "er": ER, "rdfs": "http://www.w3.org/2000/01/rdf-schema#"}
    return (
        "".join(f"@prefix {name}: <{uri}> .\n" for name, uri in prefixes.items())
        + "\n"
        + " ;\n    ".join(lines)
        + " .\n"
    )


def _named_in(words: str, nodes: Iterable[Node]) -> list[str]:
    text = normalise(words)
    return [node.name for node in nodes if any(re.search(rf"(?<![a-z]){re.escape(word)}", text) for word in node.words)]


def _symptoms_in(words: str, graph: CausalGraph) -> list[str]:
    usual = {"401": "unauthorized", "404": "not_found", "429": "rate_limited", "4": "rejected", "5": "server_error"}
    by_status = (
        graph.symptom_of("", [f"http_{status}", usual.get(status, usual[status[0]])])
        for status in _STATUS.findall(words)
    )
    return list(dict.fromkeys([*_named_in(words, graph.symptoms.values()), *(node.name for node in by_status if node)]))


def _codes_in(words: str) -> list[str]:
    return [code for code in _OWN_CODE.findall(words) if not _STATUS.fullmatch(code)]


def _label(words: object) -> str:
    return words.strip()[:_MAX_LABEL_CHARACTERS] if isinstance(words, str) and words.isprintable() else ""


def _name_for(label: str, graph: CausalGraph) -> str:
    words = [word for word in re.findall("[a-z]+", label.lower()) if word not in ("the", "a", "an", "is", "are")]
    name, suffix = "_".join(words[:4]), hashlib.sha256(label.encode()).hexdigest()[:6]
    taken = {*graph.causes, *graph.intermediates, *graph.symptoms, *graph.signs, "unknown", "none", ""}
    return name if label.isascii() and name not in taken else f"{name or 'cause'}_{suffix}"
