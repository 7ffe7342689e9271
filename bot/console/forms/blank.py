"""The form of a new request, which has no run until it is handed in."""

from aiohttp import web

from bot.console import wording
from bot.console.forms.posting import Posted, discard_uploads
from bot.console.forms.sheet import Sheet
from bot.console.forms.views import NOT_CONFIRMED, NOT_TAKEN, FormView
from bot.console.pages import see_other
from bot.console.runs import outcomes
from bot.console.visitor import Refused
from bot.server.handling import NotYet, handled
from config.text import Text
from engine.contracts.card import Action
from engine.contracts.request import Click
from engine.conversation.router import TOO_MANY_FORMS
from engine.i18n import _

_TOO_MANY = _("That is more than {limit} messages and requests in a minute. Wait a little, and press the button again.")


class BlankFormView(FormView):
    async def _hand_in(self, click: Click, posted: Posted, sheet: Sheet | None = None) -> web.Response:
        visitor, language = self.access.visitor, self._language
        assert visitor and sheet
        try:
            event = await handled(self.running, click)
        except NotYet:
            self.nonce = posted.values.get(":nonce", "")
            return self._sheet(sheet, NOT_CONFIRMED.of(language), 503)
        if event.outcome == TOO_MANY_FORMS:
            limit = visitor.workspace.settings.messages_per_minute
            return self._sheet(sheet, _TOO_MANY.format(limit=limit).of(language), 429)
        if event.run_id is None:
            return self._sheet(sheet, NOT_TAKEN.of(language), 409)
        await discard_uploads(self.running, click)
        run = await outcomes.settled(visitor, event.run_id)
        # Its page then asks for the confirmation, which says enough.
        return see_other(f"/console/runs/{run.id}") if run.status == "draft" else outcomes.told(visitor, run)

    @property
    def _buttons(self) -> list[Action]:
        return []

    def _card(self, alert: str = "", status: int = 200) -> web.Response:
        """There is no card to fall back on."""
        raise Refused(status, Text.same(alert)) if alert else Refused(404, wording.NOT_FOUND)
