"""One company's folder."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from config import catalogues
from config.causes import read_causes
from config.definitions import Definitions, parse_definitions, read_sources
from config.file_checks import definition_texts, file_problems
from config.files import on_disk
from config.languages import how_to_add, read_catalogues, workspace_languages
from config.lookalikes import read_definition, with_likely_cause
from config.people import Directory, Person
from config.people_file.reading import PeopleFile, read_people_file
from config.people_file.table import Table
from config.people_file.words import language_called, status_called
from config.phrase_files import read_phrases
from config.phrases import Phrase
from config.problems import Origin, Problem, WorkspaceError, suggest
from config.questions import DeclaredQuestion, read_questions
from config.settings import SETTINGS_FILE, Settings, parse_settings
from config.workflows import Workflow

STATE_FOLDER = ".errand"
_WORKERS_FOLDER = f"{STATE_FOLDER}/workers"


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    settings_origin: Origin
    directory: Directory
    definitions: Definitions
    # The text of each file in causes/.
    causes: Mapping[str, str]
    # Of files that are not read, or hold something that is not.
    warnings: Sequence[Problem] = ()
    # Of the files in phrases/, by workflow.
    phrases: Mapping[str, list[Phrase]] = field(default_factory=dict)
    questions: Mapping[str, DeclaredQuestion] = field(default_factory=dict)
    # For a draft: the texts that stand in for files on disk. None stands for one that is removed.
    unsaved: Mapping[str, str | None] = field(default_factory=dict)

    def owner_of(self, workflow: Workflow) -> str:
        """The role. The operators stand in for one that nobody holds."""
        is_held = workflow.owner and self.directory.with_missing.holders(workflow.owner)
        return (workflow.owner if workflow.owner and is_held else self.settings.operators).lower()

    def owned_by(self, person: Person) -> list[str]:
        """The names of the workflows."""
        workflows = self.definitions.workflows.items()
        return [name for name, workflow in workflows if self.owner_of(workflow) in person.roles]

    @property
    def server_lock(self) -> Path:
        return self.state_folder / "serve.lock"

    @property
    def workers_folder(self) -> Path:
        """Each running worker holds a lock in it."""
        return self.root / _WORKERS_FOLDER

    @property
    def state_folder(self) -> Path:
        return self.root / STATE_FOLDER


def read_settings(root: Path) -> tuple[Settings, Origin]:
    if not on_disk(root, SETTINGS_FILE).is_file():
        fix = "Name the workspace with -w DIR, or make one with `errand init DIR`."
        raise WorkspaceError(Problem(SETTINGS_FILE, None, f"{root.resolve()} is not a workspace.", fix))
    return parse_settings(read_definition(root, SETTINGS_FILE))


def read_workspace(root: Path, people: PeopleFile | None = None, remembered: Collection[str] = ()) -> Workspace:
    """Read each file by itself. Whether the files agree with each other is checked by those who use them.

    `people` stands in for the file on disk, so that a new version can be checked before it is written.
    `remembered` holds the ids that a server has known.
    The catalogues of a workspace without errors are in use from then on.
    """
    problems: list[Problem] = []
    try:
        settings, origin = read_settings(root)
        if (office := settings.people.default_office) and office not in settings.offices:
            fix = suggest(office, settings.offices)
            raise WorkspaceError(origin.problem(("people", "default_office"), f"There is no office `{office}`.", fix))
        people = people or read_people_file(root, settings.people, remembered)
        problems += _unknown_languages(workspace_languages(root), people.table, settings, origin)
        directory = people.directory(root, settings, origin)
    except WorkspaceError as error:
        problems += error.problems
    translations, slips = read_catalogues(root)
    try:
        definitions, causes = parse_definitions(read_sources(root)), read_causes(root)
        phrases, phrase_problems = read_phrases(root, definitions.workflows)
        slips += phrase_problems
        questions = read_questions(root)
    except WorkspaceError as error:
        problems += error.problems
    if on_disk(root, SETTINGS_FILE).is_file():
        slips += file_problems(root)
    errors = [slip for slip in slips if slip.severity == "error"]
    # What a parser makes of a file with a slip is less clear than the slip itself.
    slipped = {error.file for error in errors}
    errors += [problem for problem in problems if problem.file not in slipped]
    if errors:
        raise explained(root, errors)
    catalogues.use(translations)
    return Workspace(root.resolve(), settings, origin, directory, definitions, causes, slips, phrases, questions)


def _unknown_languages(known: list[str], people: Table, settings: Settings, origin: Origin) -> Iterator[Problem]:
    chosen = {("groups", name): group.language for name, group in settings.groups.items()}
    chosen |= {("offices", name): office.language for name, office in settings.offices.items() if office.language}
    for path, code in chosen.items():
        if code not in known:
            message = f"`{code}` is not a language that Errand writes."
            yield origin.problem((*path, "language"), message, how_to_add(code, known))
    for row in people.rows:
        language = language_called(row["language"])
        is_active = not row.has_left and status_called(row["status"]) != "not_started"
        if row["language"] and language not in known and is_active:
            message = f"`{row['language']}` is not a language that Errand writes."
            yield Problem(people.file, row.line, message, how_to_add(language or "", known))


def explained(root: Path, errors: Iterable[Problem]) -> WorkspaceError:
    """Each error with the look-alike sign on its line, if there is one."""
    texts = definition_texts(root)
    return WorkspaceError(*(with_likely_cause(error, texts.get(error.file, "")) for error in errors))


def is_being_served(root: Path) -> bool:
    """By a worker on this machine."""
    from filelock import FileLock

    try:
        for lock in (root / _WORKERS_FOLDER).glob("*.lock"):
            with FileLock(lock, timeout=0):
                pass
    except OSError:
        # Its Timeout is one. So is a lock that belongs to another user, who may well be serving.
        return True
    return False
