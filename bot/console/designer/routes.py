"""The designer's routes. Each view looks at whose workflow, report or folder it is."""

from bot.console.designer import documents, editing, history, overview, phrases, publishing, reports, trying, workflows
from bot.console.designer.frame import at_desk, first_page
from bot.console.gate import Route

_CHANGE = "/designer/changes/{change}"
_ANY, _WORKFLOW = "/designer/{kind}/{name}", "/designer/workflows/{name}"
_REPORT = "/designer/reports/{name}"
# A whole file in Chinese, as it was shown and as it was edited.
_MOST_TYPED_BYTES = 4 * 2**20

ROUTES = [
    Route("GET", "/designer", overview.home),
    Route("GET", "/designer/new", overview.new),
    Route("POST", "/designer/new", overview.new),
    Route("GET", _CHANGE, history.detail),
    Route("POST", _CHANGE, history.post),
    Route("GET", f"{_CHANGE}/document", history.document),
    *(Route("GET", f"{_WORKFLOW}/{page}", at_desk(view, "workflows")) for page, view in workflows.PAGES.items()),
    Route("GET", f"{_WORKFLOW}/try", at_desk(trying.page, "workflows")),
    Route("POST", f"{_WORKFLOW}/try", at_desk(trying.post, "workflows")),
    Route("POST", f"{_WORKFLOW}/scenario", at_desk(publishing.mend_scenario, "workflows")),
    *(Route("GET", f"{_REPORT}/{page}", at_desk(view, "reports")) for page, view in reports.PAGES.items()),
    Route("GET", f"{_REPORT}/edit", at_desk(reports.with_columns(editing.page), "reports")),
    Route(
        "POST", f"{_REPORT}/edit", at_desk(reports.with_columns(editing.post), "reports"), max_bytes=_MOST_TYPED_BYTES
    ),
    *phrases.ROUTES,
    *documents.ROUTES,
    Route("GET", _ANY, at_desk(first_page, even_if_unsound=True)),
    Route("GET", f"{_ANY}/edit", at_desk(editing.page)),
    Route("POST", f"{_ANY}/edit", at_desk(editing.post), max_bytes=_MOST_TYPED_BYTES),
    Route("GET", f"{_ANY}/files", at_desk(publishing.files)),
    Route("GET", f"{_ANY}/publish", at_desk(publishing.page)),
    Route("POST", f"{_ANY}/publish", at_desk(publishing.send)),
    Route("GET", f"{_ANY}/history", at_desk(history.listing, even_if_unsound=True)),
    Route("POST", f"{_ANY}/discard", at_desk(publishing.discard, even_if_unsound=True)),
    Route("POST", f"{_ANY}/settle", at_desk(publishing.settle, even_if_unsound=True)),
]
