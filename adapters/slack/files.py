"""Files to and from Slack."""

from urllib.parse import urlsplit

from adapters.downloads import download
from adapters.slack.api import Json, SlackApi
from engine.contracts.base import storable
from engine.contracts.delivery import DeliveryFailed, TryLater
from engine.contracts.ports import FileUnavailable
from engine.contracts.request import RemoteFile

_SLACK_HOSTS = (".slack.com", ".slack-gov.com")


def remote_file(file: Json) -> RemoteFile:
    locator = {key: str(file[key]) for key in ("id", "size", "url_private_download") if file.get(key)}
    return RemoteFile(name=storable(file.get("name") or ""), locator=locator)


async def fetch_file(api: SlackApi, file: RemoteFile) -> tuple[str, bytes]:
    details = file.locator | {"name": file.name}
    # A file from a shared channel arrives as a stub.
    if "url_private_download" not in details:
        try:
            with api.guard(posts=False):
                details = (await api.client.files_info(file=details.get("id", "")))["file"]
        except (DeliveryFailed, TryLater) as error:
            raise FileUnavailable(str(error)) from error
    url = urlsplit(details.get("url_private_download", ""))
    is_slacks = url.scheme == "https" and (url.hostname or "").endswith(_SLACK_HOSTS)
    if not (is_slacks or url[:2] == urlsplit(api.settings.api_url)[:2]):
        raise FileUnavailable("it is not stored on Slack, and the token goes nowhere else")
    headers = {"Authorization": f"Bearer {api.settings.bot_token.get_secret_value()}"}
    fetched = await download(api.session, url.geturl(), headers=headers)
    # Without access Slack answers 200 with its sign-in page.
    if fetched.content_type == "text/html" and str(len(fetched.content)) != str(details.get("size")):
        raise FileUnavailable(
            "Slack gave its sign-in page instead. Give the app the scope files:read, and reinstall it"
        )
    return details.get("name") or fetched.name, fetched.content


async def share_file(api: SlackApi, name: str, content: bytes, channel: str, thread: str | None, comment: str) -> str:
    """Gives the file's id. Only the last of the three steps shows anyone anything."""
    with api.guard(posts=False):
        slot = await api.client.files_getUploadURLExternal(filename=name, length=len(content))
        async with api.session.post(slot["upload_url"], data=content, raise_for_status=True):
            pass
    with api.guard(posts=True):
        await api.client.files_completeUploadExternal(
            files=[{"id": slot["file_id"], "title": name}],
            channel_id=channel,
            thread_ts=thread,
            initial_comment=comment or None,
        )
    return str(slot["file_id"])
