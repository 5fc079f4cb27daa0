"""What a hunt looks for, in terms that belong to no platform."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

_SPELLINGS = {
    "sign_in": "sign-in",
    "email": "e-mail",
    "imphash": "import hash",
    "original_name": "original file name",
}
_INITIALS = ("dns", "id", "ip", "md5", "sha1", "sha256", "url")


class Event(StrEnum):
    PROCESS = "process"  # a process starts
    NETWORK = "network"
    DNS = "dns"
    FILE = "file"
    REGISTRY = "registry"
    IMAGE_LOAD = "image_load"
    LOGON = "logon"  # on a host
    SIGN_IN = "sign_in"  # to the identity provider
    CLOUD_AUDIT = "cloud_audit"  # mailboxes and other cloud applications
    EMAIL = "email"

    @property
    def label(self) -> str:
        return _label(self)


class Field(StrEnum):
    HOST = "host"
    USER = "user"  # `name`, `DOMAIN\name` or `name@domain`
    ACTION = "action"  # a cloud audit operation, such as New-InboxRule
    DETAILS = "details"  # a cloud audit record's parameters, as text

    # The process that starts, or in any other event the process that acts.
    PROCESS_NAME = "process_name"
    PROCESS_PATH = "process_path"  # with its name
    COMMAND_LINE = "command_line"
    ORIGINAL_NAME = "original_name"
    DESCRIPTION = "description"
    PRODUCT = "product"
    COMPANY = "company"
    VERSION = "version"
    INTEGRITY = "integrity"  # low, medium, high or system
    WORKING_DIRECTORY = "working_directory"
    LOGON_ID = "logon_id"
    PARENT_NAME = "parent_name"
    PARENT_PATH = "parent_path"
    PARENT_COMMAND_LINE = "parent_command_line"
    PARENT_USER = "parent_user"
    GRANDPARENT_NAME = "grandparent_name"

    # Of the process that starts, the file that is written or the image that is loaded.
    MD5 = "md5"
    SHA1 = "sha1"
    SHA256 = "sha256"
    IMPHASH = "imphash"

    # Remote and local are as the host sees them; the source opens the connection.
    IP = "ip"  # either end; the only address of a logon, sign-in, audit record or e-mail
    REMOTE_IP = "remote_ip"
    LOCAL_IP = "local_ip"
    SOURCE_IP = "source_ip"
    DESTINATION_IP = "destination_ip"
    PORT = "port"  # either end
    REMOTE_PORT = "remote_port"
    LOCAL_PORT = "local_port"
    SOURCE_PORT = "source_port"
    DESTINATION_PORT = "destination_port"
    DIRECTION = "direction"  # inbound or outbound
    PROTOCOL = "protocol"  # tcp or udp
    DOMAIN = "domain"  # connected to, looked up, or an e-mail's sender's
    URL = "url"

    FILE_NAME = "file_name"  # of a file or a loaded image
    FILE_PATH = "file_path"  # with its name
    REGISTRY_KEY = "registry_key"
    REGISTRY_VALUE = "registry_value"  # its name
    REGISTRY_PATH = "registry_path"  # the key, a backslash and the value's name
    REGISTRY_DATA = "registry_data"

    LOGON_TYPE = "logon_type"  # interactive, network, batch, service or remote_interactive
    OUTCOME = "outcome"  # success or failure
    ERROR_CODE = "error_code"  # Entra ID's, such as 50126
    APPLICATION = "application"
    USER_AGENT = "user_agent"
    COUNTRY = "country"  # two letters

    SENDER = "sender"
    RECIPIENT = "recipient"
    SUBJECT = "subject"

    @property
    def label(self) -> str:
        return _label(self)


HASH_OF_LENGTH = {32: Field.MD5, 40: Field.SHA1, 64: Field.SHA256}  # in hexadecimal digits


class Op(StrEnum):
    """Text is compared without regard to case, except by REGEX."""

    EQUALS = "equals"
    CONTAINS = "contains"
    WORD = "word"  # as a whole term where the platform has terms, otherwise CONTAINS
    STARTS_WITH = "starts_with"
    ENDS_WITH = "ends_with"
    GLOB = (
        "glob"  # the whole text; `*` and `?` are wildcards, and `[*]`, `[?]` and `[[]` stand for themselves
    )
    REGEX = "regex"  # anywhere in the text; a leading `(?i)` ignores case
    IN_NETWORK = "in_network"  # CIDR
    GREATER = "greater"
    LESS = "less"
    PRESENT = "present"  # takes no values


@dataclass(frozen=True)
class Match:
    """True when the field matches any of the values. Numbers are written as text."""

    field: Field
    op: Op
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class And:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    part: "Condition"


Condition = Match | And | Or | Not
ALWAYS = And(())
NEVER = Or(())


@dataclass(frozen=True)
class Last:
    span: timedelta = timedelta(days=7)


@dataclass(frozen=True)
class Between:
    """Both times carry a time zone."""

    start: datetime
    end: datetime


Window = Last | Between
DEFAULT_WINDOW = Last()


@dataclass(frozen=True)
class Branch:
    event: Event
    condition: Condition = ALWAYS


@dataclass(frozen=True)
class Plan:
    """Finds the events that match any branch."""

    title: str
    branches: tuple[Branch, ...]
    window: Window = DEFAULT_WINDOW
    notes: tuple[str, ...] = ()  # how it differs from what it was made of; every query repeats them


def all_of(*conditions: Condition) -> Condition:
    """An And with no nesting, repeats or constants."""
    parts = tuple(dict.fromkeys(p for c in conditions for p in (c.parts if isinstance(c, And) else (c,))))
    if NEVER in parts:
        return NEVER
    return parts[0] if len(parts) == 1 else And(parts)


def any_of(*conditions: Condition) -> Condition:
    """An Or with no nesting, repeats or constants. Matches that differ only in their values become one."""
    alike: dict[object, list[Condition]] = {}
    for part in (p for c in conditions for p in (c.parts if isinstance(c, Or) else (c,))):
        alike.setdefault((part.field, part.op) if isinstance(part, Match) else part, []).append(part)
    parts = tuple(map(_merged, alike.values()))
    if ALWAYS in parts:
        return ALWAYS
    return parts[0] if len(parts) == 1 else Or(parts)


def _merged(alike: list[Condition]) -> Condition:
    if not isinstance(first := alike[0], Match):
        return first
    values = (value for part in alike if isinstance(part, Match) for value in part.values)
    return Match(first.field, first.op, tuple(dict.fromkeys(values)))


def negate(condition: Condition) -> Condition:
    if condition in (ALWAYS, NEVER):
        return NEVER if condition == ALWAYS else ALWAYS
    return condition.part if isinstance(condition, Not) else Not(condition)


def matches_in(condition: Condition) -> Iterator[Match]:
    """Every comparison, negated or not, from left to right."""
    if isinstance(condition, Match):
        yield condition
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from matches_in(part)


def _label(name: str) -> str:
    return _SPELLINGS.get(name) or " ".join(w.upper() if w in _INITIALS else w for w in name.split("_"))
