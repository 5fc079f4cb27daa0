"""Requests to one Azure service: signed, retried, and never sent anywhere else."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.incidents.record import Record
from dejahunt.knowledge.indicators.secrets import mask_secrets
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.sentinel.tokens import Tokens
from dejahunt.knowledge.text import clip

if TYPE_CHECKING:
    from requests import Response, Session

CONNECT_SECONDS = 5
BACKOFF_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 3600
_PASSING = (500, 502, 503, 504)

# The codes of its errors that callers tell apart.
MISSING, FAILED = "sentinel_missing", "sentinel_failed"


@dataclass(frozen=True)
class Patience:
    """By default, that of somebody who is waiting for a reply."""

    retries: int = 1  # after a failure
    pauses: int = 2  # after being told to slow down
    pause_seconds: float = 5
    reply_seconds: float = 20
    stopped: threading.Event = field(default_factory=threading.Event)

    def wait(self, seconds: float) -> None:
        if self.stopped.wait(max(seconds, 0)):
            raise UserError("stopped", "Stopped. The next pass carries on from here.")


@dataclass(frozen=True)
class Answer:
    body: dict[str, Any]
    at: datetime  # by the service's clock


class Api:
    def __init__(self, name: str, url: str, tokens: Tokens, *, needs: str, located_by: str) -> None:
        """`needs` is the least access that will do, and `located_by` the settings that say where it is."""
        self.name = name
        self._url = url
        self._tokens = tokens
        self._needs = needs
        self._located_by = located_by
        self._paused_until = 0.0

    def address(self, path: str, parameters: Mapping[str, object]) -> str:
        return f"{self._url}{path}?{urlencode(parameters, quote_via=quote, safe='$/:')}".rstrip("?")

    def call(self, method: str, url: str, patience: Patience, body: dict[str, str] | None = None) -> Answer:
        import requests

        url, failures, pauses, renewed = self._own(url), 0, 0, False
        while True:
            self._wait_out_pause(patience)
            try:
                response = self._send(method, url, patience, body)
            except requests.RequestException as error:
                if (failures := failures + 1) > patience.retries or isinstance(error, requests.ReadTimeout):
                    raise self._unreachable(error) from error
                patience.wait(BACKOFF_SECONDS * 2 ** (failures - 1))
                continue
            if response.status_code == 429:
                self._pause(response, BACKOFF_SECONDS * 2 ** (pauses := pauses + 1))
                if pauses > patience.pauses:
                    raise self._throttled()
            elif response.status_code in _PASSING and (failures := failures + 1) <= patience.retries:
                self._pause(response, BACKOFF_SECONDS * 2 ** (failures - 1))
            elif response.status_code == 401 and not renewed:
                self._tokens.discard()
                renewed = True
            else:
                return self._answer(response)

    def garbled(self) -> UserError:
        message = f"{self.name}'s reply is not what its API sends. Check {self._located_by}, and any proxy."
        return UserError(FAILED, message)

    @cached_property
    def _session(self) -> "Session":
        import requests

        # Proxies and certificates are looked up once. Left to itself, it would also sign in from ~/.netrc.
        session = requests.Session()
        found = session.merge_environment_settings(self._url, {}, None, None, None)
        session.proxies, session.verify, session.trust_env = dict(found["proxies"]), found["verify"], False
        return session

    def _send(self, method: str, url: str, patience: Patience, body: dict[str, str] | None) -> "Response":
        headers = {"Authorization": f"Bearer {self._tokens.current()}"}
        timeout = CONNECT_SECONDS, patience.reply_seconds
        return self._session.request(
            method, url, json=body, headers=headers, timeout=timeout, allow_redirects=False
        )

    def _own(self, url: str) -> str:
        """A link from a reply, rebuilt on the configured host so that no reading of it leads elsewhere."""
        with suppress(ValueError):
            if _origin(url) == _origin(self._url):
                given, own = urlsplit(url), urlsplit(self._url)
                return given._replace(netloc=own.netloc).geturl()
        message = f"{self.name} linked to another host, which gets no token. Check {self._located_by}."
        raise UserError(FAILED, message)

    def _pause(self, response: "Response", otherwise: float) -> None:
        """Holds for every request to the service, the sync's and the analysts' alike."""
        told = response.headers.get("Retry-After", "").strip()
        if moment := _http_date(told):
            seconds = (moment - _served_at(response)).total_seconds()
        else:
            seconds = float(told) if told.replace(".", "", 1).isdecimal() else otherwise
        self._paused_until = max(self._paused_until, time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS))

    def _wait_out_pause(self, patience: Patience) -> None:
        seconds = self._paused_until - time.monotonic()
        if seconds > patience.pause_seconds:
            raise self._throttled()
        patience.wait(seconds)

    def _answer(self, response: "Response") -> Answer:
        try:
            body = response.json()
        except (ValueError, RecursionError):
            body = None
        if response.status_code != 200:
            raise self._refusal(response.status_code, Record.of(body))
        if not isinstance(body, dict):
            raise self.garbled()
        return Answer(body, _served_at(response))

    def _refusal(self, status: int, body: Record) -> UserError:
        if status == 401:
            return UserError("sentinel_denied", f"{self.name} refused the sign-in. {self._tokens.fix}")
        if status == 403:
            return UserError("sentinel_denied", f"{self.name} denied access. Grant {self._needs}.")
        if status == 404:
            return UserError(MISSING, f"{self.name} found nothing there. Check {self._located_by}.")
        if status < 400:
            reason = f"{self.name} answered HTTP {status}, and no redirect is followed."
            return UserError(FAILED, f"{reason} Check {self._located_by}.")
        said = f" ({reason})" if (reason := reason_in(body)) else ""
        fix = "Try again later." if status >= 500 else "Run `dejahunt doctor`."
        return UserError(FAILED, f"{self.name} answered HTTP {status}{said}. {fix}")

    def _throttled(self) -> UserError:
        seconds = max(1, round(self._paused_until - time.monotonic()))
        return UserError(
            "sentinel_throttled", f"{self.name} asked me to slow down. Try again in {seconds} s."
        )

    def _unreachable(self, error: Exception) -> UserError:
        message = f"{self.name} did not answer at {urlsplit(self._url).netloc} ({type(error).__name__})."
        return UserError("sentinel_down", f"{message} Try again, or run `dejahunt doctor`.")


def reason_in(body: Record) -> str:
    """The innermost of an error's messages says the most."""
    paths = ("innererror.innererror.", "innererror.", "details.", "")
    return clip(mask_secrets(body.text(*(f"error.{path}message" for path in paths))), 200).rstrip(".")


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)  # Azure's own links spell out the port
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _served_at(response: "Response") -> datetime:
    return _http_date(response.headers.get("Date", "")) or datetime.now(UTC)


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
