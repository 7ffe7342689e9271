"""Putting a release's recording back: its workspace, its state, and the cards that people still have."""

import json
import tarfile
from datetime import datetime
from pathlib import Path

from adapters.emulators.screen import Shown
from adapters.slack.emulator.rendering import render
from adapters.slack.emulator.workspace import Channel, Message
from adapters.wecom.emulator.cards import render_card
from tests.support.office import Files

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


class Recording:
    def __init__(self, archive, folder):
        with tarfile.open(archive) as opened:
            opened.extractall(folder, filter="data")
        self.files, self.dump = Files(folder / "workspace"), folder / "state.sql"
        self.invoice = (folder / "invoice.pdf").read_bytes()
        self._recorded = json.loads((folder / "recording.json").read_text(encoding="utf-8"))
        self.ends = datetime.fromisoformat(self._recorded["ends"])

    def put_cards_on(self, stage):
        """Gives the cards that are still to be clicked, by name."""
        screens = self._recorded["screens"]
        shown = [_on_slack(stage.slack, message) for message in screens["slack"]]
        shown += [_on_wecom(stage.wecom, message) for message in screens["wecom"]]
        self._shown = {message.id: message for message in shown}
        return {name: self._shown[card["id"]] for name, card in self._recorded["cards"].items()}

    def approval_of(self, amount):
        return next(card for card in self._shown.values() if "Transfer…" in card.buttons and amount in card.text)


def _on_slack(slack, recorded):
    workspace, wire = slack._workspace, recorded["wire"]
    screen = workspace.members[recorded["person"]].dm.screen
    channel = workspace.channels.setdefault(
        recorded["channel"], Channel(recorded["channel"], screen, dm_user_id=recorded["person"])
    )
    shown = Shown(wire["ts"], render(wire, workspace), wire)
    workspace.bot_messages[wire["ts"]] = channel.history[wire["ts"]] = Message(channel, wire, shown)
    return shown


def _on_wecom(wecom, recorded):
    shown = Shown(recorded["id"], render_card(recorded["card"]), recorded["card"])
    wecom._app.tasks.open("message/send", recorded["card"], recorded["id"], {recorded["person"]: shown})
    return shown
