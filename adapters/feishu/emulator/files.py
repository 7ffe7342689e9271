"""Uploads by the bot, and downloads of what people sent."""

from urllib.parse import quote

from aiohttp import web

from adapters.emulators.ledger import Refused
from adapters.emulators.screen import Json, ShownFile, image_format
from adapters.feishu.emulator import errors
from adapters.feishu.emulator.arguments import choice, text
from adapters.feishu.emulator.tenant import Tenant, new_id

_MB = 1024 * 1024
_MAX_BYTES = {"image": 10 * _MB, "file": 30 * _MB}
_MAX_DOWNLOAD_BYTES = 100 * _MB
_FILE_TYPES = ("opus", "mp4", "pdf", "doc", "xls", "ppt", "stream")
# WebP, BMP, TIFF in both byte orders, and ICO.
_OTHER_IMAGES = (b"RIFF", b"BM", b"II*\0", b"MM\0*", b"\0\0\1\0")


def new_key(*, is_image: bool) -> str:
    return new_id("img_v3_" if is_image else "file_v3_")


class Files:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant

    def upload_image(self, arguments: Json) -> Json:
        choice(arguments, "image_type", ("message", "avatar"), code=errors.BAD_FILE_PARAMETER)
        data = _uploaded(arguments, "image")
        if not (image_format(data) or data.startswith(_OTHER_IMAGES)):
            raise Refused(errors.NOT_AN_IMAGE, "Can't recognize the image format")
        # An image loses its name.
        return {"image_key": self._keep(ShownFile("image", data, is_image=True))}

    def upload_file(self, arguments: Json) -> Json:
        choice(arguments, "file_type", _FILE_TYPES, code=errors.BAD_FILE_PARAMETER)
        name = text(arguments, "file_name", errors.BAD_FILE_PARAMETER)
        return {"file_key": self._keep(ShownFile(name, _uploaded(arguments, "file"), is_image=False))}

    def download(self, arguments: Json) -> web.Response:
        kind = choice(arguments, "type", _MAX_BYTES, code=errors.BAD_FILE_PARAMETER)
        file = self._tenant.find_message(arguments["message_id"]).resources.get(arguments["key"])
        if file is None or file.is_image != (kind == "image"):
            raise Refused(errors.NOT_IN_MESSAGE, "File not in message")
        if len(file.data) > _MAX_DOWNLOAD_BYTES:
            raise Refused(errors.DOWNLOAD_TOO_LARGE, "Downloaded file size exceeds limit")
        if file.is_image:
            return web.Response(body=file.data, content_type=f"image/{image_format(file.data) or 'jpeg'}")
        headers = {"Content-Disposition": f'attachment; filename="{quote(file.name)}"'}
        return web.Response(body=file.data, content_type="application/octet-stream", headers=headers)

    def _keep(self, file: ShownFile) -> str:
        key = new_key(is_image=file.is_image)
        self._tenant.uploads[key] = file
        return key


def _uploaded(arguments: Json, part: str) -> bytes:
    data = arguments.get(part)
    if not isinstance(data, bytes):
        raise Refused(errors.BAD_FILE_PARAMETER, f"{part} is required, as a file")
    if not data:
        raise Refused(errors.EMPTY_FILE, "File's size can't be 0")
    if len(data) > _MAX_BYTES[part]:
        raise Refused(errors.UPLOAD_TOO_LARGE, "The file size exceed the max value")
    return data
