"""What the inbox and the outbox hold, and what they need of a chat platform."""

import logging
from dataclasses import dataclass
from typing import Any, Protocol

from dejahunt.handlers.messages import Reply, Request
from dejahunt.knowledge.cases.model import Place
from dejahunt.knowledge.errors import Caveat

log = logging.getLogger(__name__)

MAX_POSTPONEMENTS = 4  # for a look-up that is throttled or failing. The next try fails closed.
FILES_UNREAD = Caveat("file_unread", "I do not open files. Paste the text that matters.")


@dataclass(frozen=True)
class Route:
    """Where a message goes."""

    place: Place
    author: str  # of the request
    ephemeral: bool = False  # for the author's eyes only
    direct: bool = False  # in the author's own conversation with the bot
    response_url: str = ""
    home: bool = False  # on the author's home tab of the app, and not in a conversation


@dataclass(frozen=True)
class Arrival:
    """A request as the event gave it, before its audience has been checked."""

    request: Request
    route: Route
    shared: bool = False  # the author is showing the channel an answer that they had in private
    origin: Route | None = None  # where a button was pressed, if that is not the place that it is about
    patient: bool = False  # a check that may work later is worth waiting for


@dataclass(frozen=True)
class Outgoing:
    route: Route
    reply: Reply  # fit for anyone
    for_team: Reply | None = None  # sent instead if every reader is still a full member
    key: str | None = None  # edits the message that was sent with this key
    private_request: Request | None = None  # what a private reply answers, for its Share button
    page: dict[str, Any] | None = None  # of the platform's own making, sent in place of the reply


class TryLaterError(Exception):
    def __init__(self, seconds: float = 0) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class RefusedError(Exception):
    """The request is not run, and its author is told why."""

    def __init__(self, reply: Reply) -> None:
        super().__init__()
        self.reply = reply


class Platform(Protocol):
    def serves(self, channel: str) -> bool:
        """Whether an ID of this form is one of its own."""

    async def show_working(self, route: Route) -> None:
        """Let the author see that a slow answer is on its way. It never fails."""

    async def complete(self, arrival: Arrival) -> Request:
        """The request with its audience and its parent message. A check that fails means `external`.
        May raise RefusedError, or TryLaterError if the arrival is patient."""

    async def is_internal(self, route: Route) -> bool:
        """May raise TryLaterError when the platform cannot say just now."""

    async def is_private(self, channel: str) -> bool | None:
        """None when the platform will not say. Raises TryLaterError when it cannot just now."""

    def pages(self, reply: Reply, private_request: Request | None) -> list[dict[str, Any]]:
        """The reply as native messages and uploads, each within the platform's limits."""

    async def send(self, route: Route, page: dict[str, Any], *, edit: str | None = None) -> str | None:
        """Returns the message's ID if it can be edited. Raises TryLaterError if another try may work."""


class Platforms:
    """Those that this process is connected to."""

    def __init__(self, *connected: Platform) -> None:
        self._connected = connected

    def find(self, channel: str) -> Platform | None:
        return next((platform for platform in self._connected if platform.serves(channel)), None)

    def of(self, route: Route) -> Platform:
        if platform := self.find(route.place.channel):
            return platform
        log.warning("%s is on a platform that is not set up here. Check the settings.", route.place.channel)
        raise TryLaterError  # perhaps by a process that has the newer settings
