"""One HTTP call to Microsoft."""

import json
from contextlib import nullcontext, suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from aiohttp import ClientError, ClientSession, ClientTimeout, DummyCookieJar

TIMEOUT_SECONDS = 10
Json = dict[str, Any]


class CallError(Exception):
    def __init__(self, status: int, code: str = "", retry_after: float = 0) -> None:
        """`status` is 0 when no answer came."""
        super().__init__(f"{status or 'no answer'} {code}".strip())
        self.status = status
        self.retry_after = retry_after

    @property
    def is_passing(self) -> bool:
        """412 is two writes to one conversation at once. After a 401, a new token is tried."""
        return self.status in (0, 401, 408, 412, 429) or self.status >= 500


def new_session() -> ClientSession:
    timeout = ClientTimeout(TIMEOUT_SECONDS)
    return ClientSession(timeout=timeout, json_serialize=as_json, cookie_jar=DummyCookieJar())


async def call(method: str, url: str, kept: ClientSession | None = None, **options: Any) -> Json:
    """Over a connection of its own, unless a session is `kept` for it.

    A redirect is not followed, since it would take the credentials or the content elsewhere.
    """
    try:
        async with (
            nullcontext(kept) if kept else new_session() as session,
            session.request(method, url, allow_redirects=False, proxy=_proxy(url), **options) as response,
        ):
            body = _object(await response.read())
    except (ClientError, TimeoutError) as error:
        raise CallError(0, type(error).__name__) from error
    if response.status >= 300:
        pause = response.headers.get("Retry-After", "")
        raise CallError(response.status, _code(body), int(pause) if pause.isdecimal() else 0)
    return body


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _proxy(url: str) -> str | None:
    parts = urlsplit(url)
    direct = parts.scheme != "https" or proxy_bypass(parts.hostname or "")
    return None if direct else getproxies().get("https")


def _object(body: bytes) -> Json:
    with suppress(ValueError):
        if isinstance(value := json.loads(body), dict):
            return value
    return {}


def _code(body: Json) -> str:
    error = body.get("error", "")
    return str(error.get("code", "") if isinstance(error, dict) else error)[:60]
