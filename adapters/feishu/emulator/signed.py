"""Delivery over HTTP: each request is encrypted, and all but the URL check are signed."""

import base64
import hashlib
import json
import secrets
import time

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from adapters.emulators.callbacks import Attempt, Courier
from adapters.emulators.screen import Json


def encrypt(key: str, plain: bytes, iv: bytes) -> str:
    padder = padding.PKCS7(128).padder()
    encryptor = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(iv)).encryptor()
    encrypted = encryptor.update(padder.update(plain) + padder.finalize()) + encryptor.finalize()
    return base64.b64encode(iv + encrypted).decode()


async def post(courier: Courier, key: str, payload: Json, deadline: float, *, is_signed: bool = True) -> Attempt:
    plain = json.dumps(payload, ensure_ascii=False).encode()
    body = json.dumps({"encrypt": encrypt(key, plain, secrets.token_bytes(16))}, separators=(",", ":")).encode()
    headers = {"Content-Type": "application/json;charset=utf-8"}
    if is_signed:
        timestamp, nonce = str(int(time.time())), str(secrets.randbits(30))
        headers["X-Lark-Request-Timestamp"], headers["X-Lark-Request-Nonce"] = timestamp, nonce
        headers["X-Lark-Signature"] = hashlib.sha256(f"{timestamp}{nonce}{key}".encode() + body).hexdigest()
    return await courier.send("POST", deadline=deadline, body=body, headers=headers)
