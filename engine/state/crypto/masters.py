"""What wraps the data keys: a key from a file or the environment, or Vault's transit engine."""

import base64
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag

from config.lazy import aiohttp
from config.master_key import KEY_FILE, read_keys
from config.operations import Vault
from config.settings import Settings
from engine.state.crypto.keyring import Cipher
from engine.state.db.database import RetryPolicy, StateUnavailable

_FROM_VAULT = b"vault:"
RESTORE_KEY = f"Restore {KEY_FILE} from your backup, or set ERRAND_MASTER_KEY to the right one."
_OR_REPLACE = "To replace that state from a backup, move it aside first."


class LocalMaster:
    """The first key wraps. The others are earlier ones, and only unwrap."""

    def __init__(self, keys: Callable[[], list[bytes]]) -> None:
        # Read each time, since another process may rotate the file.
        self._keys = keys

    async def wrap(self, key: bytes, place: str) -> bytes:
        return self._ciphers()[0].encrypt(key, place)

    async def unwrap(self, wrapped: bytes, place: str) -> bytes:
        if wrapped.startswith(_FROM_VAULT):
            raise StateUnavailable("The state's keys are wrapped by Vault.", "Set `vault.url` and ERRAND_VAULT__TOKEN.")
        for cipher in self._ciphers():
            with contextlib.suppress(InvalidTag):
                return cipher.decrypt(wrapped, place)
        raise StateUnavailable("The state was written with another master key.", f"{RESTORE_KEY} {_OR_REPLACE}")

    def _ciphers(self) -> list[Cipher]:
        if not (keys := self._keys()):
            raise StateUnavailable(f"{KEY_FILE} is missing.", RESTORE_KEY)
        return list(map(Cipher, keys))


class VaultMaster:
    """Keys from before the move to Vault are unwrapped by the local key, until they are rotated."""

    def __init__(self, vault: Vault, local: LocalMaster) -> None:
        self._vault, self._local = vault, local
        # A server waits for Vault as it does for its database. A command, or a start, says what is wrong.
        self.with_retries: RetryPolicy | None = None

    async def wrap(self, key: bytes, place: str) -> bytes:
        answer = await self._ask("encrypt", {"plaintext": base64.b64encode(place.encode() + key).decode()})
        return str(answer["ciphertext"]).encode()

    async def unwrap(self, wrapped: bytes, place: str) -> bytes:
        if not wrapped.startswith(_FROM_VAULT):
            return await self._local.unwrap(wrapped, place)
        plain = base64.b64decode((await self._ask("decrypt", {"ciphertext": wrapped.decode()}))["plaintext"])
        if plain[:-32] != place.encode():
            raise StateUnavailable("A key has been moved to another owner.", "Restore the database from a backup.")
        return plain[-32:]

    async def _ask(self, action: str, body: dict[str, str]) -> Any:
        vault = self._vault
        assert vault.url

        async def attempt() -> Any:
            token, url = (
                vault.token.get_secret_value(),
                f"{str(vault.url).rstrip('/')}/v1/{vault.mount}/{action}/{vault.key}",
            )
            headers = {"X-Vault-Token": token} | ({"X-Vault-Namespace": vault.namespace} if vault.namespace else {})
            try:
                async with (
                    aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(10)) as session,
                    session.post(url, json=body, headers=headers, allow_redirects=False) as response,
                ):
                    if response.status != 200:
                        raise OSError(f"HTTP {response.status}")
                    return (await response.json())["data"]
            except (aiohttp.ClientError, TimeoutError, ValueError, KeyError) as error:
                raise OSError(type(error).__name__) from None

        try:
            return await (self.with_retries(attempt) if self.with_retries else attempt())
        except OSError as error:
            fix = f"Check `vault.url`, the seal, and that the token may use {vault.mount}/{action}/{vault.key}."
            raise StateUnavailable(f"Vault did not {action} a key ({error}).", fix) from None


def master_for(root: Path, settings: Settings) -> LocalMaster | VaultMaster:
    local = LocalMaster(lambda: read_keys(root, settings))
    return VaultMaster(settings.vault, local) if settings.vault.url else local
