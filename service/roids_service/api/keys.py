"""The server's API keys, and the cookie that stands for one in a browser."""

import hashlib
import hmac
from collections.abc import Sequence

from starlette.requests import HTTPConnection

COOKIE = "roids"


class Keys:
    def __init__(self, keys: Sequence[str]) -> None:
        self._tokens = [_token(key.encode()) for key in keys]

    def __bool__(self) -> bool:
        return bool(self._tokens)

    def cookie_for(self, key: bytes) -> str | None:
        """It does not give the key away, and holds on every server for as long as the key does."""
        token = _token(key.strip())
        return token if self._is_known(token) else None

    def admit(self, request: HTTPConnection) -> bool:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.cookie_for(key.encode("latin-1")) is not None
        return self._is_known(request.cookies.get(COOKIE, ""))

    def _is_known(self, token: str) -> bool:
        # Tokens are equally long, so the time taken does not even tell a key's length.
        sent = token.encode(errors="replace")
        return sum(hmac.compare_digest(sent, known.encode()) for known in self._tokens) > 0


def _token(key: bytes) -> str:
    return hmac.new(key, b"roids dashboard", hashlib.sha256).hexdigest()
