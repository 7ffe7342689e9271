import pytest
from multidict import MultiDict

from bot.company import load_company
from bot.designer.files import Files
from bot.designer.panel import save
from bot.designer.workflows import WorkflowSubject
from bot.designer.working_copy import WorkingCopy


@pytest.fixture
def copy_of(starter):
    """A workflow's working copy in the hands of its first owner, with the workspace as it is at that moment."""

    def opened(name, language="en"):
        company, subject = load_company(starter.root), WorkflowSubject(name)
        author = subject.people_owning(company)[0] if name else company.workspace.directory.get("hua")
        return WorkingCopy(company, subject, author.model_copy(update={"language": language}))

    return opened


@pytest.fixture
def saved():
    """Saves one panel. Controls that are not named keep their values, and a list gives a name several."""

    def saving(copy, key, form=None, **values):
        files = Files(copy)
        panel = copy.subject.panel(files, key)
        pairs = [
            (name, one)
            for name, value in (form or {}).items()
            for one in (value if isinstance(value, list) else [value])
        ]
        read = {
            control.name: control.read(MultiDict(pairs))
            for control in panel.controls
            if any(name.partition(".")[0] == control.name for name, _ in pairs)
        }
        return save(files, panel, panel.values | read | values, panel.values)[0]

    return saving
