"""What every request must pass, and the headers that every response carries."""

import hmac
import ipaddress
import re
import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # A forgotten video must not live on in a browser's cache.
    "Cache-Control": "no-store",
}

# The page's own files hold nothing of the library, and must load before the page can ask for the token.
_PUBLIC = re.compile(r"/|/health|/static/[\w.]+")
_KEYED = re.compile(r"/api/videos/([0-9]+)/(?:media|thumbnail)")
_HOST = re.compile(r"(?:\[(?P<ipv6>[^]]+)\]|(?P<name>[^:]+))(?::[0-9]+)?")


class Credentials:
    """The token, which opens everything, and a key for each video, which opens only its media and thumbnails.

    <img> and <video> cannot send a header, so keys go in addresses. They last until the server stops.
    """

    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._secret = secrets.token_bytes()

    def key(self, video_id: int | str) -> str:
        return hmac.new(self._secret, str(video_id).encode(), "sha256").hexdigest()[:32]

    def admit(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(token.encode(), self._token):
            return True
        keyed = _KEYED.fullmatch(request.scope["path"])
        key = request.query_params.get("key", "")
        return keyed is not None and hmac.compare_digest(key.encode(), self.key(keyed[1]).encode())


class Guard:
    """ASGI middleware. It stands before routing, so a new route needs the token without saying so."""

    def __init__(self, app: ASGIApp, credentials: Credentials, host_names: Iterable[str]) -> None:
        self._app = app
        self._credentials = credentials
        self._host_names = {"localhost", *(name.lower() for name in host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            return JSONResponse({"detail": "Unknown host name. Start the server with --allow-host NAME."}, 400)
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return JSONResponse({"detail": "Pages from other origins may not call this server."}, 403)
        if not _PUBLIC.fullmatch(request.scope["path"]) and not self._credentials.admit(request):
            detail = "The token is missing or wrong. Send it as Authorization: Bearer TOKEN."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine (DNS rebinding), but cannot pose as an address."""
        parts = _HOST.fullmatch(host)
        if parts is None:
            return False
        try:
            ipaddress.ip_address(parts["ipv6"] or parts["name"])
        except ValueError:
            return parts["name"] in self._host_names
        return True
