import base64
import json
from pathlib import Path

import pytest

from adapters.wecom.emulator.cipher import CallbackCipher, MediaCipher

VECTORS = json.loads(Path(__file__).with_name("wecom-crypto-vectors.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("vector", VECTORS["vectors"], ids=lambda vector: vector["name"])
def test_cipher_reproduces_the_vector(vector):
    cipher = CallbackCipher(vector["token"], vector["encoding_aes_key"], vector["receive_id"])
    assert cipher.decrypt(vector["ciphertext"]) == vector["plaintext"]
    assert cipher.encrypt(vector["plaintext"], bytes.fromhex(vector["random_prefix_hex"])) == vector["ciphertext"]
    assert cipher.signature(vector["timestamp"], vector["nonce"], vector["ciphertext"]) == vector["msg_signature"]


@pytest.mark.parametrize("vector", VECTORS["media_vectors"], ids=lambda vector: vector["name"])
def test_media_cipher_reproduces_the_vector(vector):
    cipher, ciphertext = MediaCipher(vector["aeskey"]), base64.b64decode(vector["ciphertext_base64"])
    assert cipher.decrypt_bytes(ciphertext).decode() == vector["plaintext"]
    assert cipher.encrypt_bytes(vector["plaintext"].encode()) == ciphertext


def test_message_for_another_company_is_refused():
    vector = VECTORS["vectors"][0]
    with pytest.raises(ValueError, match="another receiver"):
        CallbackCipher(vector["token"], vector["encoding_aes_key"], "wwother").decrypt(vector["ciphertext"])
