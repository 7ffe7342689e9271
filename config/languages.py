"""The workspace's `locale/`: catalogues that add a language, or reword one of Errand's own. No run pins them."""

import gettext
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING

from config import catalogues
from config.catalogues import SOURCE_LANGUAGE, forms_of
from config.files import is_hidden, read_text
from config.problems import Problem, WorkspaceError
from config.text import Language, is_language

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

FOLDER = "locale"
# Babel reads on past a missing quote, and loses letters.
_LINE = re.compile(r'\s*(?:#.*|(?:(?:msgctxt|msgid|msgid_plural|msgstr|msgstr\[\d\])\s+)?"(?:[^"\\]|\\.)*")?\s*')
_NO_ENTRY = "This line is not part of an entry."
_PO_FIX = 'Each entry is msgid "…" and then msgstr "…", in straight quotes. Write \\" for a quote inside them.'


def catalogue_paths(root: Path) -> list[Path]:
    return sorted(path for path in (root / FOLDER).glob("*.[pP][oO]") if not is_hidden(path))


def workspace_languages(root: Path) -> list[Language]:
    return catalogues.languages(path.stem for path in catalogue_paths(root) if is_language(path.stem))


def how_to_add(language: str, known: list[Language]) -> str:
    command = f"errand translate {language if is_language(language) else 'LANGUAGE'}"
    return f"Use {' or '.join(known)}. To add a language, run `{command}`."


def read_catalogues(root: Path) -> tuple[dict[Language, "Catalog"], list[Problem]]:
    """Each by its language, and their problems."""
    found, problems = {}, list[Problem]()
    for path in catalogue_paths(root):
        file = f"{FOLDER}/{path.name}"
        try:
            found[path.stem] = parse_catalogue(file, read_text(root, file))
            problems += catalogue_problems(file, found[path.stem])
        except WorkspaceError as error:
            problems += error.problems
    return found, [*problems, *_unread(root)]


def _unread(root: Path) -> Iterator[Problem]:
    for path in sorted({*root.glob("[lL]ocale*/**/*.[pP][oO]"), *root.glob(f"{FOLDER}/*.[pP][oO].*")}):
        if path not in catalogue_paths(root) and not is_hidden(path):
            fix = f"Name it for its language, such as {FOLDER}/fr.po."
            yield Problem(path.relative_to(root).as_posix(), None, "This file is not read.", fix, "warning")


def parse_catalogue(file: str, source: str) -> "Catalog":
    from babel import UnknownLocaleError
    from babel.messages.pofile import PoFileError

    language = Path(file).stem
    if language == SOURCE_LANGUAGE or not is_language(language):
        message = f"`{language}` is not a language that Errand's English can be translated into."
        bare = re.split("[-_]", language.lower())[0]
        example = bare if is_language(bare) and bare != SOURCE_LANGUAGE else "fr"
        raise WorkspaceError(Problem(file, None, message, f"Name the file by a bare ISO code, such as {example}.po."))
    lines = list(enumerate(source.split("\n"), 1))
    if broken := [number for number, line in lines if not _LINE.fullmatch(line)]:
        raise WorkspaceError(*(Problem(file, number, _NO_ENTRY, _PO_FIX) for number in broken))
    try:
        catalogue = catalogues.parse(source, language)
        form_for = gettext.c2py(catalogue.plural_expr)
        if not all(0 <= form_for(count) < catalogue.num_plurals for count in range(1000)):
            raise ValueError("its Plural-Forms chooses a form that it does not have")
    except PoFileError as error:
        raise WorkspaceError(Problem(file, error.lineno + 1, _NO_ENTRY, _PO_FIX)) from None
    except (ValueError, LookupError, ArithmeticError, UnknownLocaleError) as error:
        fix = f"Compare its first entry with the one that `errand translate` writes. {_PO_FIX}"
        raise WorkspaceError(Problem(file, 1, f"This is not a gettext catalogue: {error}.", fix)) from None
    # Of two entries for one message, Babel keeps the first and says nothing.
    kept = {message.lineno for message in catalogue}
    for number, line in lines:
        if re.match('msgid "[^"]', line) and number not in kept:
            raise WorkspaceError(Problem(file, number, "This message has an entry already.", "Keep one of them."))
    return catalogue


def catalogue_problems(file: str, catalogue: "Catalog") -> Iterator[Problem]:
    known = {(forms_of(message.id)[0], message.context): message for message in errands_messages(obsolete=True)}
    for message in (*catalogue, *catalogue.obsolete.values()):
        if not (message.id and any(forms_of(message.string))):
            continue
        english = known.get((forms_of(message.id)[0], message.context))
        if english is None:
            fix = f"Run `errand translate {Path(file).stem}`, and leave each msgid and msgctxt as it writes them."
            if message not in catalogue.obsolete.values():
                yield Problem(file, message.lineno, "Errand has no such message, so this is not used.", fix, "warning")
        elif message.fuzzy:
            fix = "Check it, and remove `fuzzy` from the line above."
            yield Problem(file, message.lineno, "This translation is marked fuzzy, so it is not used.", fix, "warning")
        elif fault := placeholder_fault(english, message):
            yield Problem(file, message.lineno, *fault)


def errands_messages(*, obsolete: bool = False) -> list["Message"]:
    """The Chinese catalogue is complete, so it serves as the list. A stored run may hold an obsolete message."""
    catalogue = catalogues.bundled("zh")
    return [*(catalogue.obsolete.values() if obsolete else ()), *(message for message in catalogue if message.id)]


def placeholder_fault(english: "Message", translation: "Message") -> tuple[str, str] | None:
    """Only the English's own placeholders pass, so that no translation can fail or read an attribute."""
    allowed = {written: name for form in forms_of(english.id) for written, name in _placeholders(form).items()}
    names = set(allowed.values())
    # "One row" needs no figure.
    needed = names - {"count"} if english.pluralizable else names
    fix = f"Use exactly these: {', '.join(allowed)}." if allowed else "This message takes no braces."
    for form in filter(None, forms_of(translation.string)):
        try:
            used = _placeholders(form)
        except ValueError:
            return "This translation has a brace that is not part of a placeholder.", fix
        if unknown := [written for written in used if written not in allowed and written[1:-1] not in names]:
            return f"The English has no placeholder {unknown[0]}.", fix
        if missing := sorted(needed - set(used.values())):
            return f"This translation leaves out {{{missing[0]}}}.", fix
        # That is how a person's own words are found, where they must be hidden.
        if "“{words}”" in str(english.id) and not re.search(r"[“«「„]\s?\{words\}\s?[”»」“]", form):
            return "This translation does not quote {words}.", "Put it in “ ”, « », „ “ or 「」."
    return None


def _placeholders(words: str) -> Mapping[str, str]:
    """Each as it is written, with its name."""
    found = {}
    for literal, name, spec, conversion in Formatter().parse(words):
        # Some messages go on to be templates, where a doubled brace would start an expression.
        if "{" in literal or "}" in literal:
            raise ValueError
        if name is not None:
            suffix = f"!{conversion}" if conversion else ""
            suffix += f":{spec}" if spec else ""
            found[f"{{{name}{suffix}}}"] = name
    return found
