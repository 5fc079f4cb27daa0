"""The workspace, by whichever of its APIs the settings open."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.sentinel.api import Api, Patience
from dejahunt.knowledge.sentinel.config import Misconfigured, SentinelConfig
from dejahunt.knowledge.sentinel.feeds import Feed, GraphFeed, SentinelFeed
from dejahunt.knowledge.sentinel.logs import Logs
from dejahunt.knowledge.sentinel.model import Found, LiveIncident, Scope
from dejahunt.knowledge.sentinel.tokens import Tokens

MAX_SCANNED = 400  # incidents, when there are no logs to ask and somebody is waiting
NOT_SET_UP = "sentinel_not_set_up"
_READER = "the Microsoft Sentinel Reader role on the workspace"

Hidden = Callable[[LiveIncident], bool]


class Sentinel:
    """Nothing is sent, or imported, until something is asked."""

    def __init__(self, config: SentinelConfig | Misconfigured | None) -> None:
        self._config = config
        self._feed = _feed(config) if isinstance(config, SentinelConfig) else None
        self._logs = _logs(config) if isinstance(config, SentinelConfig) else None

    @property
    def is_wanted(self) -> bool:
        """Whether the settings ask for it, well or badly."""
        return self._config is not None

    @property
    def wants_sync(self) -> bool:
        return self.has_feed or isinstance(self._config, Misconfigured)

    @property
    def has_feed(self) -> bool:
        return self._feed is not None

    @property
    def has_logs(self) -> bool:
        return self._logs is not None

    def config(self) -> SentinelConfig:
        if isinstance(self._config, SentinelConfig):
            return self._config
        if self._config:
            raise UserError(NOT_SET_UP, f"Sentinel is not set up yet. {self._config.message}")
        fix = "Set SENTINEL_WORKSPACE, SENTINEL_WORKSPACE_ID and AZURE_AUTH where the bot runs."
        raise UserError(NOT_SET_UP, f"No Sentinel workspace is connected. {fix}")

    @property
    def origin(self) -> str:
        """Whose numbers its incidents go by: Sentinel and Defender each have an incident 42."""
        return self.feed().origin if self.has_feed else SentinelFeed.origin

    def feed(self) -> Feed:
        self.config()
        if self._feed is None:
            fix = "Set SENTINEL_WORKSPACE to the workspace's resource ID, or SENTINEL_SOURCE to graph."
            raise UserError(NOT_SET_UP, f"There is nowhere to bring incidents in from. {fix}")
        return self._feed

    def logs(self) -> Logs:
        self.config()
        if self._logs is None:
            fix = "Set SENTINEL_WORKSPACE_ID to the workspace's GUID."
            raise UserError(NOT_SET_UP, f"That takes a query of the workspace's logs. {fix}")
        return self._logs

    def incident(self, number: int) -> LiveIncident | None:
        """None for a TLP:RED one too. The feed comes first, as logs run minutes behind."""
        live = self._fed(number) if self._feed else self.logs().incident(number)
        return None if live is None or live.incident.restricted else live

    def incidents(self, scope: Scope, limit: int, hidden: Hidden = lambda live: False) -> Found[LiveIncident]:
        """The newest first, less those that were merged away, are marked TLP:RED or are `hidden`."""
        if self._feed and not self._logs:
            return self._scanned(scope, limit, hidden)
        found = self.logs().incidents(scope, limit)
        return replace(found, rows=[live for live in found.rows if not hidden(live)])

    def red_among(self, numbers: Collection[int]) -> set[int]:
        """Those that are marked TLP:RED now."""
        if self._feed is None:
            return self.logs().red_among(numbers)
        feed, patience = self._feed, Patience()
        return {
            number
            for number in numbers
            if (item := feed.numbered(number, patience))
            and feed.read(feed.with_part(item, "comments", patience)).incident.restricted
        }

    def _fed(self, number: int) -> LiveIncident | None:
        feed, patience = self.feed(), Patience()
        item = feed.numbered(number, patience)
        if item is None:
            return None
        item = feed.with_part(item, "comments", patience)  # not to be done without: one may say TLP:RED
        try:
            item = feed.with_part(item, "entities", patience)
            return feed.read(feed.with_part(item, "alerts", patience))
        except UserError as error:
            missing = "alerts" if item.has("entities") else "entities and alerts"
            return replace(feed.read(item), partial=f"Its {missing} could not be read. {error}")

    def _scanned(self, scope: Scope, limit: int, hidden: Hidden) -> Found[LiveIncident]:
        feed, scanned = self.feed(), 0
        found = Found[LiveIncident]([])
        for page in feed.pages(feed.listing(feed.created, datetime.now(UTC) - scope.span), Patience()):
            rows = map(feed.read, page.items)
            found.rows.extend(live for live in rows if _fits(live, scope) and not hidden(live))
            if len(found.rows) > limit:
                return Found(found.rows[:limit], cut=True)
            if (scanned := scanned + len(page.items)) >= MAX_SCANNED and page.next:
                reason = "Only the newest incidents were searched. SENTINEL_WORKSPACE_ID lets me search all."
                return replace(found, partial=reason)
        return found


def _fits(live: LiveIncident, scope: Scope) -> bool:
    title = live.incident.title.casefold()
    return live.is_listed_in(scope) and all(word.casefold() in title for word in scope.words)


def _feed(config: SentinelConfig) -> Feed | None:
    if config.from_graph:
        tokens = Tokens(config.sign_in, config.graph_url)
        needs = "the SecurityIncident.Read.All permission, with an administrator's consent"
        return GraphFeed(
            Api("Microsoft Graph", config.graph_url, tokens, needs=needs, located_by="AZURE_GRAPH_URL")
        )
    if not config.workspace:
        return None
    tokens, where = (
        Tokens(config.sign_in, config.management_url),
        "SENTINEL_WORKSPACE and AZURE_MANAGEMENT_URL",
    )
    return SentinelFeed(
        Api("Sentinel", config.management_url, tokens, needs=_READER, located_by=where), config.workspace
    )


def _logs(config: SentinelConfig) -> Logs | None:
    if not config.workspace_id:
        return None
    tokens, where = Tokens(config.logs_sign_in, config.logs_url), "SENTINEL_WORKSPACE_ID and AZURE_LOGS_URL"
    api = Api("Log Analytics", config.logs_url, tokens, needs=_READER, located_by=where)
    return Logs(api, config.workspace_id, defender_numbers=config.from_graph)
