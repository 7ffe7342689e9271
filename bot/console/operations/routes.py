"""The routes of the operator's pages."""

from bot.console.gate import Route
from bot.console.operations import causes, deliveries, incidents, labels, pausing, reports, status, tools

ROUTES = [
    Route("GET", "/status", status.page, for_operators=True),
    Route("POST", "/pause", pausing.pause, for_operators=True),
    Route("GET", "/incidents", incidents.page, for_operators=True),
    Route("GET", "/tools", tools.page, for_operators=True),
    Route("GET", "/deliveries", deliveries.page, for_operators=True),
    Route("POST", "/deliveries", deliveries.resend, for_operators=True),
    Route("POST", "/deliveries/seen", deliveries.mark_seen, for_operators=True),
    Route("GET", "/reports", reports.page, for_operators=True),
    Route("GET", "/causes", causes.page, for_operators=True),
    Route("GET", "/unclear", labels.unclear, for_operators=True),
    Route("POST", "/unclear", labels.label, for_operators=True),
    Route("GET", "/unclear/labels", labels.listing, for_operators=True),
    Route("POST", "/unclear/labels", labels.undo, for_operators=True),
]
