"""Decides who may talk to a server."""

from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from haulwise.errors import InputError

SHORTEST_TOKEN = 16
PAGES = ("/", "/docs")  # a link from elsewhere may open these
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_HEADERS = [
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host.lower() == "localhost" or ip_address(host).is_loopback
    return False


def check_address(host: str, token: str | None) -> None:
    make = 'python -c "import secrets; print(secrets.token_urlsafe())"'
    if token is None and not is_loopback(host):
        raise InputError(
            f"Other computers could reach {host or 'that address'}, so it needs a token. "
            f"Set HAULWISE_TOKEN, or give --token. To make one: {make}"
        )
    if token is not None and not (len(token) >= SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)):
        raise InputError(f"A token is at least {SHORTEST_TOKEN} ASCII characters, with no spaces. To make one: {make}")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, most_bytes: int, if_too_big: str) -> None:
        self.app, self.token, self.most_bytes, self.if_too_big = app, token, most_bytes, if_too_big

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self.most_bytes:
                raise HTTPException(413, self.if_too_big)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                MutableHeaders(scope=message).setdefault("content-security-policy", policy)
                if message["status"] == 200 and (kind := _media_type(scope["path"])):
                    MutableHeaders(scope=message)["content-type"] = f"{kind}; charset=utf-8"
            await send(message)

        if refusal := self._refusal(scope, Headers(scope=scope)):
            status, detail = refusal
            challenge = {"www-authenticate": 'Basic realm="Haulwise"'} if status == 401 else None
            if "x-requested-with" in Headers(scope=scope):  # a page's own script, which asks for the token itself
                challenge = None
            return await JSONResponse({"detail": detail}, status, challenge)(scope, receive, send_with_headers)
        await self.app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        posts = scope["method"] == "POST"
        # Another site can point its own name at this computer, and its pages would then pass for ours.
        if self.token is None and not is_loopback(_host_name(host)):
            return 403, "Without a token, the service answers only to localhost or a loopback address."
        follows_a_link = headers.get("sec-fetch-dest") == "document" and scope["path"] in PAGES and not posts
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_a_link
        if from_elsewhere or origin not in (None, f"http://{host}", f"https://{host}"):
            return 403, "Pages from other sites may not use this service."
        if self.token is not None and not compare_digest(_secret(headers), self.token.encode()):
            return 401, "Send the token as `Authorization: Bearer TOKEN`. In a browser, it is the password."
        if posts and headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return 415, "Send JSON, with the header `Content-Type: application/json`."
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > self.most_bytes:
            return 413, self.if_too_big
        return None


def _media_type(path: str) -> str | None:
    """Python would ask Windows' registry, which may call a script plain text. Under `nosniff`, browsers refuse that."""
    return "text/html" if path == "/" else _MEDIA_TYPES.get(path.rpartition(".")[2])


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _secret(headers: Headers) -> bytes:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        return b64decode(secret).partition(b":")[2] if scheme.lower() == "basic" else secret.strip().encode()
    return b""
