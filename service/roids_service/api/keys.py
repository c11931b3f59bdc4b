"""The server's API keys, and the cookies that stand for them in browsers."""

import hashlib
import hmac
import html
import re
import secrets
import time
from collections.abc import Mapping

from fastapi.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from roids_service.store.sign_outs import SignOuts

SIGN_IN_SCRIPT = "/ui/static/sign-in.js"

_COOKIE_SECONDS = 30 * 24 * 3600
# When it expires, its id, and a signature of both that only its key can make.
_COOKIE = re.compile(r"(?P<claim>(?P<expiry>[0-9]{1,12})\.(?P<id>[0-9a-f]{32}))\.([0-9a-f]{64})")
_KEY_ITSELF = "key"


class Keys:
    def __init__(self, users_by_key: Mapping[str, str], sign_outs: SignOuts) -> None:
        self._users = {key.encode(errors="surrogateescape"): u for key, u in users_by_key.items()}
        self._digests = {_signature(key, _KEY_ITSELF): user for key, user in self._users.items()}
        self._sign_outs = sign_outs

    def __bool__(self) -> bool:
        return bool(self._users)

    async def cookie_for(self, key: bytes, request: HTTPConnection) -> str | None:
        """It does not give the key away, and holds on every server that has the key.

        A browser that is signed in as that user keeps its cookie, so that its other tabs stay.
        """
        if (user := self._user_of_key(key)) is None:
            return None
        if await self._user_of_cookie(request) == user:
            return request.cookies[cookie_name(request)]
        claim = f"{int(time.time()) + _COOKIE_SECONDS}.{secrets.token_hex(16)}"
        return f"{claim}.{_signature(key.strip(), claim)}"

    async def user_of(self, request: HTTPConnection) -> str | None:
        """None for a stranger."""
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._user_of_key(key.encode("latin-1"))
        return await self._user_of_cookie(request)

    async def _user_of_cookie(self, request: HTTPConnection) -> str | None:
        cookie = _cookie(request)
        if cookie is None or (user := self._signer(cookie)) is None:
            return None
        return None if await run_in_threadpool(self._sign_outs.has, cookie["id"]) else user

    def sign_out(self, request: HTTPConnection) -> None:
        """No copy of the request's cookie opens anything from now on, on any server."""
        if (cookie := _cookie(request)) and self._signer(cookie) is not None:
            self._sign_outs.add(cookie["id"], int(cookie["expiry"]))

    def _user_of_key(self, key: bytes) -> str | None:
        # The time that looking up a digest takes tells nothing about any key.
        return self._digests.get(_signature(key.strip(), _KEY_ITSELF))

    def _signer(self, cookie: re.Match[str]) -> str | None:
        for key, user in self._users.items():
            if hmac.compare_digest(cookie[4], _signature(key, cookie["claim"])):
                return user
        return None


def cookie_name(request: HTTPConnection) -> str:
    """Browsers keep one set of cookies for all ports of a host, and send a path those above it."""
    port = re.search(r":([0-9]+)$", request.headers.get("host", ""))
    place = (port[1] if port else "") + request.scope.get("root_path", "")
    return f"roids-{hashlib.sha256(place.encode()).hexdigest()[:8]}"


def _sign_in_id(request: HTTPConnection) -> str:
    """It tells a browser's sign-ins apart, and opens nothing. Empty if there is no cookie."""
    return cookie["id"] if (cookie := _cookie(request)) else ""


def until_sign_out(request: HTTPConnection, content: str) -> str:
    """The page, with a script that takes it off the screen when the browser's sign-in ends."""
    if not request.app.state.keys or "authorization" in request.headers:
        return content
    root = html.escape(request.scope.get("root_path", ""))
    data = f'data-root="{root}" data-id="{_sign_in_id(request)}"'
    # Before a report's own policy, which allows no script after it.
    charset = '<meta charset="utf-8">'
    script = f'<script src="{root}{SIGN_IN_SCRIPT}" {data}></script>'
    return content.replace(charset, charset + script, 1)


def _cookie(request: HTTPConnection) -> re.Match[str] | None:
    cookie = _COOKIE.fullmatch(request.cookies.get(cookie_name(request), ""))
    return cookie if cookie and int(cookie["expiry"]) > time.time() else None


def _signature(key: bytes, claim: str) -> str:
    return hmac.new(key, f"roids {claim}".encode(), hashlib.sha256).hexdigest()
