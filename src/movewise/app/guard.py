"""Who may talk to the server, and how much they may say."""

import re
import secrets

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from movewise.core.addresses import is_loopback, split_http
from movewise.core.errors import UserError
from movewise.core.text import SIZE_LIMIT, decode, read_json

_COOKIE = "movewise_token"
_SEAT_LINK = re.compile(r"/seat/[\w-]+(?=/|$)")  # its secret takes the place of the token, for one seat
_RECORD_LIMIT = 16 << 20  # one recorded game, of about a million moves
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


class Guard:
    """Without a token, only pages from a loopback name are served, which defeats DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        request = Request(scope, receive)
        try:
            outcome = self._check_caller(request) or await _read_body(request)
        except ClientDisconnect:
            return
        if isinstance(outcome, Response):
            await outcome(scope, receive, send_with_headers)
            return
        waiting: list[Message] = [{"type": "http.request", "body": outcome}]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        await self.app(scope, replay, send_with_headers)

    def _check_caller(self, request: Request) -> Response | None:
        headers = request.headers
        host, origin = split_http(headers.get("host", "")), headers.get("origin")
        if not host or not (self.token or is_loopback(host.hostname)):
            return refusal(403, "This server answers only to localhost and 127.0.0.1.")
        foreign = origin is not None and origin.partition("://")[2] != host.netloc
        elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        link = _SEAT_LINK.match(path := request.scope["path"])
        if foreign or (elsewhere and path.startswith("/api", link.end() if link else 0)):
            return refusal(403, "Another site's page may not use this server.")
        if not self.token or link:
            return None
        if path == "/" and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(_COOKIE, self.token, httponly=True, samesite="strict")
            return response
        given = headers.get("authorization", "").removeprefix("Bearer "), request.cookies.get(_COOKIE, "")
        return (
            None
            if any(map(self._is_token, given))
            else refusal(401, "Open /?token=TOKEN, or send it as Bearer.")
        )

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), (self.token or "").encode())


async def _read_body(request: Request) -> bytes | Response:
    """The body as UTF-8, if it is within the limits."""
    body, limit = bytearray(), _RECORD_LIMIT if request.scope["path"] == "/api/reviews" else SIZE_LIMIT
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            return refusal(413, f"The request is over the limit of {limit >> 20} MiB.")
    try:
        text = decode(bytes(body))
        if text:
            read_json(text, limit)
    except UserError as error:
        return refusal(400, str(error))
    return text.encode()
