"""WeCom's ciphers for callbacks and media, and its signature."""

import base64
import hashlib
import secrets

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

# WeCom pads to 32 bytes, twice the AES block.
PADDING = padding.PKCS7(256)
PREFIX_BYTES = 16
HEADER_BYTES = PREFIX_BYTES + 4


class MediaCipher:
    """The bare cipher, with no header, as the smart bot's downloads use it."""

    def __init__(self, aes_key: str) -> None:
        key = base64.b64decode(aes_key + "=")
        self._aes = Cipher(algorithms.AES(key), modes.CBC(key[:16]))

    def encrypt_bytes(self, data: bytes) -> bytes:
        padder, encryptor = PADDING.padder(), self._aes.encryptor()
        return encryptor.update(padder.update(data) + padder.finalize()) + encryptor.finalize()

    def decrypt_bytes(self, data: bytes) -> bytes:
        unpadder, decryptor = PADDING.unpadder(), self._aes.decryptor()
        return unpadder.update(decryptor.update(data) + decryptor.finalize()) + unpadder.finalize()


class CallbackCipher(MediaCipher):
    def __init__(self, token: str, aes_key: str, receive_id: str) -> None:
        super().__init__(aes_key)
        self._token = token
        self._receive_id = receive_id.encode()

    def signature(self, timestamp: str, nonce: str, ciphertext: str) -> str:
        return hashlib.sha1("".join(sorted([self._token, timestamp, nonce, ciphertext])).encode()).hexdigest()

    def encrypt(self, message: str, prefix: bytes | None = None) -> str:
        data = message.encode()
        plain = (prefix or secrets.token_bytes(PREFIX_BYTES)) + len(data).to_bytes(4, "big") + data + self._receive_id
        return base64.b64encode(self.encrypt_bytes(plain)).decode()

    def decrypt(self, ciphertext: str) -> str:
        """Raises ValueError unless the text was encrypted with this key for this receiver."""
        plain = self.decrypt_bytes(base64.b64decode(ciphertext, validate=True))
        end = HEADER_BYTES + int.from_bytes(plain[PREFIX_BYTES:HEADER_BYTES], "big")
        if end > len(plain) or plain[end:] != self._receive_id:
            raise ValueError("the message is for another receiver")
        return plain[HEADER_BYTES:end].decode()
