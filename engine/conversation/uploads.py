"""The files that come with a click."""

import logging
from dataclasses import dataclass, field

from engine.contracts.delivery import Attachment, free_name, safe_name
from engine.contracts.hashes import short_hash
from engine.contracts.ports import Artifacts, Channel, FileTooLarge, FileUnavailable
from engine.contracts.request import MAX_FILE_BYTES, MAX_FILES, Click
from engine.i18n import _, wording
from engine.orchestrator.inputs.values import Unusable
from engine.run.state.run import Run

log = logging.getLogger(__name__)

_TOO_MANY = _("A request takes {limit} files, so nothing has changed.")


@dataclass
class Uploads:
    # The files that the request has already, whose names are taken.
    present: list[Attachment]
    by_field: dict[str, list[Attachment]] = field(default_factory=dict)

    @property
    def files(self) -> list[Attachment]:
        return [file for files in self.by_field.values() for file in files]

    def add(self, name: str, file: Attachment) -> None:
        """Raises Unusable."""
        others = self.present + self.files
        if len(others) >= MAX_FILES:
            raise Unusable(_TOO_MANY.format(limit=MAX_FILES))
        self.by_field.setdefault(name, []).append(file.model_copy(update={"name": free_name(file.name, others)}))


def announced(click: Click, present: list[Attachment]) -> Uploads:
    """By their names alone, for checking a form before its files are fetched."""
    uploads = Uploads(present)
    for name, files in click.attachments.items():
        for file in files:
            uploads.add(name, file)
    for name, remote in click.files.items():
        for waiting in remote:
            uploads.add(name, Attachment(name=safe_name(waiting.name, b""), ref=""))
    return uploads


async def fetched(click: Click, run: Run, channel: Channel, artifacts: Artifacts) -> Uploads:
    """Each is kept under the run's own key, whoever sent it, so that its tools can read it. Raises Unusable."""
    announced(click, run.attachments)
    uploads, owner = Uploads(run.attachments), str(run.principal)

    async def keep(field_name: str, name: str, content: bytes) -> None:
        ref = f"received/{short_hash(click.id)}{short_hash(run.seed)}-{len(uploads.files)}"
        uploads.add(field_name, await artifacts.save(ref, safe_name(name, content), content, owner))

    for name, files in click.attachments.items():
        for file in files:
            await keep(name, file.name, await artifacts.read(file))
    for name, remote in click.files.items():
        for waiting in remote:
            try:
                await keep(name, *await channel.fetch(waiting))
            except FileUnavailable as error:
                log.warning("A file for run %s could not be fetched: %s", run.id, error)
                words = wording.FILE_TOO_LARGE if isinstance(error, FileTooLarge) else wording.FILE_LOST
                raise Unusable(words.format(name=safe_name(waiting.name, b""), limit=MAX_FILE_BYTES // 10**6)) from None
    return uploads
