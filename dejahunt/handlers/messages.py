"""One Request in, one Reply out."""

from dataclasses import dataclass, field, replace
from typing import Any

from dejahunt.handlers.blocks import Block, Item, Source
from dejahunt.knowledge.cases.model import TERMINAL, Place
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.indicators.secrets import mask_secrets
from dejahunt.knowledge.visibility import Viewer

EXERCISE = "EXERCISE"  # the banner of everything that belongs to a drill


@dataclass(frozen=True)
class Audience:
    """Everyone who can read the reply."""

    external: bool = False  # a guest or another organisation is among them, or the check failed
    private: bool | None = False  # of the channel; None when that is not known


@dataclass(frozen=True)
class Request:
    text: str
    author: str
    place: Place
    audience: Audience = Audience()
    id: str | None = None  # a request with an ID makes its change once
    parent: str = ""  # the message above it
    guard: str | None = None  # from the button that sent it
    outsider: bool = False  # the author may change no case
    ephemeral: bool = False  # only the author will see the reply
    caveats: tuple[Caveat, ...] = ()  # what the adapter could not find out
    platform: str = TERMINAL
    names: dict[str, str] = field(default_factory=dict)  # of the author and of anyone mentioned, by ID
    unconfirmed: frozenset[str] = frozenset()  # other channels that the adapter could not find to be public
    # The names of the channels that it asks the bot to enter, by ID. None for one where it cannot post.
    channels: dict[str, str | None] = field(default_factory=dict)
    direct: bool = False  # in the author's own conversation with the bot
    answer_thread: str | None = None  # where the reply goes, which may be a new thread under the request
    scheduled: bool = False  # a timer sent it, and nobody is waiting for a reply

    @property
    def viewer(self) -> Viewer:
        return Viewer(self.place.channel, self.audience.external or self.outsider, self.unconfirmed)

    def masked(self) -> "Request":
        return replace(self, text=mask_secrets(self.text), parent=mask_secrets(self.parent))


@dataclass(frozen=True)
class Form:
    """Asks for one value: one of the choices, or else a line of text."""

    prompt: str
    choices: tuple[str, ...] = ()
    title: str = ""


@dataclass(frozen=True)
class Button:
    label: str
    text: str  # the request that it sends
    guard: str | None = None
    form: Form | None = None  # is filled in first, and its value added to the text


@dataclass(frozen=True)
class Timer:
    """A request to be made later, in the name of this one's author."""

    place: Place
    text: str
    guard: str
    due_at: float


@dataclass(frozen=True)
class File:
    name: str
    content: str
    incidental: bool = False  # nobody asked for it, so a terminal keeps it out of the current folder


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True)
class Reply:
    blocks: list[Block] = field(default_factory=list)
    warnings: list[Caveat] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    posts: "list[Post]" = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    error: Failure | None = None
    verb: str = ""
    files: list[File] = field(default_factory=list)
    # The other channels whose cases it draws on, each with its platform, for the adapter to check.
    cites: dict[str, str] = field(default_factory=dict)
    committed: bool = False  # it was handed over in the transaction of a change
    private: bool = False  # for the author's eyes only, however it was asked for
    banner: str = ""  # heads every message of it
    timers: list[Timer] = field(default_factory=list)

    @classmethod
    def failure(cls, code: str, message: str) -> "Reply":
        return cls(error=Failure(code, message))

    @property
    def shareable(self) -> bool:
        """Asking again in public would change nothing."""
        return not self.committed and not self.private and self.error is None

    @property
    def is_blank(self) -> bool:
        """Its posts say all that there is to say."""
        return not (self.blocks or self.warnings or self.buttons or self.files or self.error)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(block.source for block in self.blocks if isinstance(block, Item)))

    @property
    def doubts(self) -> list[Caveat]:
        """The warnings that come before the answer. The rest follow it."""
        return [warning for warning in self.warnings if warning.code in ("not_a_command", "low_confidence")]

    @property
    def footnotes(self) -> list[Caveat]:
        return [warning for warning in self.warnings if warning not in self.doubts]


@dataclass(frozen=True)
class Post:
    """A message beside the reply. Posting again with the same key edits the first message."""

    place: Place
    reply: Reply  # fit for anyone who can read that place, guests included
    key: str | None = None
    for_team: Reply | None = None  # shown instead when every reader turns out to be a full member
    is_edit: bool = False  # nothing new, so a terminal need not print it
