"""A cache of compiled code that processes can share, and be killed while they write to.

Numba numbers a function's compiled forms (one for each signature and processor), and lists the
numbers in an index file. Two writers can take the same number, and a killed one can leave an index
that names an older file. The wrong machine code is then loaded, every time, until the files are
deleted. Here a file is named after all that its code depends on, so there is no index to disagree.
"""

import hashlib
from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile


def cache_on_disk(dispatcher: Any, function: Callable[..., Any]) -> None:
    """In place of `cache=True`. Raises RuntimeError if no folder is writable."""
    cache = FunctionCache(function)
    stamp = cache._impl.locator.get_source_stamp()
    cache._cache_file = _NamedFiles(cache.cache_path, cache._impl.filename_base, stamp)
    dispatcher._cache = cache


class _NamedFiles(IndexDataCacheFile):  # type: ignore[misc]
    def save(self, key: Any, code: Any) -> None:
        self._save_data(self._name_for(key), (key, code))  # Whole or not at all, by a rename.

    def load(self, key: Any) -> Any:
        try:
            saved_key, code = self._load_data(self._name_for(key))
        except OSError:
            return None
        # Different types can have the same name.
        return code if saved_key == key else None

    def _name_for(self, key: Any) -> str:
        digest = hashlib.sha256(repr((numba.__version__, self._source_stamp, key)).encode())
        return str(self._data_name(int.from_bytes(digest.digest()[:8])))
