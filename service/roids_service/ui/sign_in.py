"""Signing in and out, where the server has keys."""

import re
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from roids.errors import InvalidInputError
from roids_service.api.keys import Keys, cookie_name
from roids_service.api.middleware.access import SIGN_IN
from roids_service.ui.pages import page

_MOST_BYTES = 8192  # Anyone can send this form.
_PAGE = re.compile(r"/(ui|runs|studies|sessions|datasets)(/[a-z0-9]+)*(\?[!-~]*)?")

router = APIRouter(include_in_schema=False)


@router.get(SIGN_IN)
def sign_in_page(request: Request) -> Response:
    return page(request, "sign_in.html") if request.app.state.keys else _onward(request)


@router.post(SIGN_IN)
async def sign_in(request: Request) -> Response:
    keys: Keys = request.app.state.keys
    cookie = await keys.cookie_for(await _key_in(request), request)
    if cookie is None:
        return page(request, "sign_in.html", 401, is_wrong=True)
    reply = _onward(request)
    # Behind a TLS proxy, only the browser's Origin shows the scheme.
    is_secure = request.headers.get("origin", str(request.url)).startswith("https:")
    name, path = cookie_name(request), _prefix(request) or "/"
    reply.set_cookie(name, cookie, path=path, httponly=True, samesite="lax", secure=is_secure)
    return reply


@router.post("/ui/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.keys.sign_out(request)
    reply = RedirectResponse(_prefix(request) + SIGN_IN, 303)
    reply.delete_cookie(cookie_name(request), path=_prefix(request) or "/")
    return reply


async def _key_in(request: Request) -> bytes:
    if int(request.headers.get("content-length", _MOST_BYTES)) < _MOST_BYTES:
        with suppress(HTTPException, ValueError, LookupError):  # The form is malformed.
            async with request.form() as form:
                return str(form.get("key", "")).encode(errors="replace")
    raise InvalidInputError("invalid_request", "Send the key alone, from the sign-in page.")


def _prefix(request: Request) -> str:
    return str(request.scope.get("root_path", ""))


def _onward(request: Request) -> Response:
    """To the page that was asked for, but never away from this server."""
    wanted = request.query_params.get("next", "")
    path = wanted if _PAGE.fullmatch(wanted) else "/ui"
    return RedirectResponse(_prefix(request) + path, 303)
