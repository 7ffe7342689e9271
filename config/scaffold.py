"""Writing a new workspace."""

import shutil
from datetime import datetime
from pathlib import Path

from config.master_key import write_new_key
from config.people import PEOPLE_FILE
from config.people_file.words import usual_header
from config.problems import Problem, WorkspaceError
from config.schemas import write_schemas
from config.starter.sample_data import write_sample_data
from config.workspace import STATE_FOLDER

STARTER = Path(__file__).parent / "starter"
_BLANK = Path(__file__).parent / "blank"
_FOLDERS = ("workflows", "rules", "tools", "reports", "scenarios", "data")


def create_workspace(root: Path, now: datetime, *, blank: bool = False) -> None:
    try:
        if root.exists() and any(path.name != ".git" for path in root.iterdir()):
            raise WorkspaceError(Problem(str(root), None, "This folder is not empty.", "Name a new or empty folder."))
        source = _BLANK if blank else STARTER
        for folder in _FOLDERS:
            (root / folder).mkdir(parents=True)
        # File by file, so that a read-only installation does not hand on its permissions.
        for path in source.rglob("*"):
            if path.suffix in (".yaml", ".ttl", ".csv", ".txt", ".md") and path.name != "demo.yaml":
                (root / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, root / path.relative_to(source))
        (root / ".gitignore").write_text(f"# The key, the state and files.\n{STATE_FOLDER}/\n", encoding="utf-8")
        write_new_key(root)
        write_schemas(root)
        if blank:
            (root / PEOPLE_FILE).write_text(f"{usual_header()}\n", encoding="utf-8")
        else:
            write_sample_data(root, now)
    except OSError as error:
        message = f"The workspace cannot be written: {error.strerror}."
        raise WorkspaceError(Problem(str(root), None, message, "Name a folder that you can write to.")) from error
