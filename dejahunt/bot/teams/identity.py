"""Proving who the bot is, and checking that an activity came from Teams.

The SDK's validator is used without its `App`. That would take its settings from the environment, fetch keys
on the event loop, and admit a second kind of token, which does not sign the service URL.
"""

import asyncio
import logging
import os
import time
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

from aiohttp import ClientSession
from jwt import PyJWKClientConnectionError, PyJWTError

from dejahunt.bot.settings.teams import TeamsSettings
from dejahunt.bot.teams.web import CallError, Json, call, new_session
from dejahunt.knowledge.errors import UserError

log = logging.getLogger(__name__)

RENEW_SECONDS = 300  # before a token expires
_NO_DOTENV = "PYTHON_DOTENV_DISABLED"


class Identity:
    def __init__(self, settings: TeamsSettings) -> None:
        _import_sdk()
        from microsoft_teams.api.auth.cloud_environment import from_name
        from microsoft_teams.apps.auth.token_validator import JwtValidationOptions, TokenValidator

        logging.getLogger("microsoft_teams").setLevel(logging.CRITICAL)  # anyone can send a bad token
        cloud = from_name(settings.cloud)
        self.settings = settings
        self.bot_scope = cloud.bot_scope
        self.graph_scope = cloud.graph_scope
        self.graph_url = settings.graph_url or cloud.graph_scope.removesuffix("/.default")
        self.keys_url = settings.keys_url or cloud.openid_metadata_url.replace("openidconfiguration", "keys")
        self._login_url = settings.login_url or cloud.login_endpoint
        self._validator = TokenValidator(
            JwtValidationOptions([cloud.token_issuer], [settings.client_id], self.keys_url)
        )
        self._tokens: dict[str, tuple[str, float]] = {}
        self._session: ClientSession | None = None

    @asynccontextmanager
    async def keeping_connections(self) -> AsyncIterator[None]:
        """Each of the calls behind one reply would otherwise connect anew."""
        try:
            async with new_session() as self._session:
                yield
        finally:
            self._session = None

    async def vouches_for(self, authorization: str, service_url: str) -> bool:
        """Raises CallError when the signing keys cannot be fetched."""
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer" or not service_url:  # given no URL, the SDK would not compare it
            return False
        try:
            await asyncio.to_thread(lambda: asyncio.run(self._validator.validate_token(token, service_url)))
        except PyJWKClientConnectionError as error:
            raise CallError(0, "from the signing keys' host") from error
        except (PyJWTError, UnicodeError) as error:
            log.warning(
                "Refused a token (%s). If Teams sent it, check TEAMS_CLIENT_ID.", type(error).__name__
            )
            return False
        return True

    async def call(self, scope: str, method: str, url: str, **options: Any) -> Json:
        headers = {"Authorization": f"Bearer {await self.token(scope)}"}
        try:
            return await call(method, url, self._session, headers=headers, **options)
        except CallError as error:
            if error.status == 401:
                self._tokens.pop(scope, None)
            raise

    async def token(self, scope: str) -> str:
        token, renew_at = self._tokens.get(scope, ("", 0))
        if time.time() < renew_at:
            return token
        form = {
            "grant_type": "client_credentials",
            "client_id": self.settings.client_id,
            "client_secret": self.settings.client_secret,
            "scope": scope,
        }
        try:
            issued = await call(
                "POST", f"{self._login_url}/{self.settings.tenant_id}/oauth2/v2.0/token", data=form
            )
        except CallError as error:
            if error.status == 400:  # so that messages wait while the settings are put right
                raise CallError(401, f"at sign-in: {error}") from error
            raise
        if not issued.get("access_token"):
            raise CallError(0, "with a token")
        token = str(issued["access_token"])
        self._tokens[scope] = token, time.time() + float(issued.get("expires_in", 0)) - RENEW_SECONDS
        return token


async def sign_in(settings: TeamsSettings) -> Identity:
    identity = Identity(settings)
    try:
        await identity.token(identity.bot_scope)
    except CallError as error:
        if error.status == 401:
            fix = "Check TEAMS_CLIENT_ID and TEAMS_TENANT_ID, and that TEAMS_CLIENT_SECRET has not expired."
            raise UserError("teams_refused", f"Microsoft refused the bot ({error}). {fix}") from error
        fix = "Check the network, TEAMS_CLOUD and TEAMS_LOGIN_URL."
        raise UserError("teams_unreachable", f"Cannot sign in to Teams ({error}). {fix}") from error
    return identity


async def check(settings: TeamsSettings) -> str:
    """For `doctor`. Raises UserError."""
    identity = await sign_in(settings)
    try:
        if not (await call("GET", identity.keys_url)).get("keys"):
            raise CallError(0, "with keys")
    except CallError as error:
        fix = "Check the network, TEAMS_CLOUD and TEAMS_KEYS_URL."
        raise UserError("teams_unreachable", f"Cannot fetch Teams' signing keys ({error}). {fix}") from error
    threads = "" if settings.read_threads else ". To read the alert above a reply, set TEAMS_READ_THREADS=1."
    return f"signed in to tenant {settings.tenant_id}, over HTTP at /api/messages{threads}"


def _import_sdk() -> None:
    """Left alone, importing it copies the nearest `.env`, even a parent folder's, into the environment."""
    was_set = _NO_DOTENV in os.environ
    os.environ.setdefault(_NO_DOTENV, "1")
    try:
        with warnings.catch_warnings(action="ignore"):  # about previews that it uses itself
            import_module("microsoft_teams.apps")
    except ImportError as error:
        fix = "Run `pip install '.[teams]'` in dejahunt's folder."
        raise UserError("teams_missing", f"Teams needs a package that is not installed. {fix}") from error
    finally:
        if not was_set:
            del os.environ[_NO_DOTENV]
