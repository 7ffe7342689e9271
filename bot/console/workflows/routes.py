"""The routes of workflows and their records. Each view looks at whose workflow it is."""

from bot.console.gate import Route
from bot.console.workflows import exporting, records, views

ROUTES = [
    Route("GET", "/workflows", views.listing),
    Route("GET", "/workflows/{workflow}", views.overview),
    Route("GET", "/workflows/{workflow}/rules", views.rules),
    Route("GET", "/workflows/{workflow}/records", records.table),
    Route("POST", "/rollback", views.rollback),
    Route("GET", "/export", exporting.form),
    Route("POST", "/export", exporting.export),
]
