"""A second cache behind each workspace's own, which all the processes of one run of the tests share.

Hundreds of tests make the same edit to the starter, or the same small workspace, and each would train its own router.
"""

import hashlib
import os
from pathlib import Path

from config.cache import Cache
from config.workspace import STATE_FOLDER

# It names the folder. Without it, nothing is shared.
VARIABLE = "TESTS_SHARED_CACHE"
_read, _write = Cache.read, Cache.write


def _shared_by(cache):
    folder = os.environ.get(VARIABLE)
    return Cache(Path(folder)) if folder and cache.folder.name == STATE_FOLDER else None


def _shared_name(name, inputs):
    return f"{name}-{hashlib.sha256(inputs).hexdigest()}"


def read(cache, name, inputs):
    content, shared = _read(cache, name, inputs), _shared_by(cache)
    if content is None and shared and (content := _read(shared, _shared_name(name, inputs), inputs)):
        _write(cache, name, inputs, content)
    return content


def write(cache, name, inputs, content):
    _write(cache, name, inputs, content)
    if shared := _shared_by(cache):
        _write(shared, _shared_name(name, inputs), inputs, content)


def share_caches():
    Cache.read, Cache.write = read, write
