"""Bytes in an S3 bucket."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from config.artifacts import ArtifactSettings


class Bucket:
    def __init__(self, settings: ArtifactSettings) -> None:
        from obstore.store import S3Store

        self._url = settings.url or ""
        bucket, _, prefix = self._url.removeprefix("s3://").partition("/")
        self._store = S3Store(
            bucket,
            prefix=prefix.rstrip("/") or None,
            config={"endpoint": settings.endpoint} if settings.endpoint else {},
            region=settings.region,
            access_key_id=settings.access_key_id,
            secret_access_key=settings.secret_access_key.get_secret_value().strip(),
            virtual_hosted_style_request=settings.virtual_hosted,
            client_options={"allow_http": (settings.endpoint or "").startswith("http://")},
            # The library's own default keeps trying for three minutes, while somebody waits.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=15)},
        )

    async def put(self, ref: str, content: bytes) -> None:
        with self._as_os_errors():
            await self._store.put_async(ref, content, use_multipart=False)

    async def get(self, ref: str) -> bytes:
        with self._as_os_errors():
            return bytes(await (await self._store.get_async(ref)).bytes_async())

    async def remove(self, ref: str) -> None:
        with self._as_os_errors():
            await self._store.delete_async(ref)

    async def listing(self) -> dict[str, datetime]:
        with self._as_os_errors():
            return {item["path"]: item["last_modified"] async for page in self._store.list() for item in page}

    @contextlib.contextmanager
    def _as_os_errors(self) -> Iterator[None]:
        """The library's messages quote the service's whole reply, which can name the key."""
        from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError

        try:
            yield
        except FileNotFoundError as error:
            if "NoSuchBucket" in str(error):
                raise OSError(f"The bucket of {self._url} does not exist. Create it, or correct `url`.") from None
            raise FileNotFoundError(f"The file is not in {self._url}.") from None
        except (PermissionDeniedError, UnauthenticatedError):
            raise PermissionError(f"{self._url} refused the key. Check it, and that it may get and put.") from None
        except BaseError as error:
            said = re.search(r"<Code>(\w+)</Code>", str(error))
            why = said[1] if said else "no answer"
            raise OSError(f"{self._url} could not be used ({why}). Check `endpoint` and `region`.") from None
