"""One value of a known sort, checked and put in its canonical form."""

import re
from urllib.parse import urlsplit

from dejahunt.knowledge.indicators.domains import domain_name, host_name
from dejahunt.knowledge.indicators.model import Indicator, Kind, address
from dejahunt.knowledge.text import squeeze

_HASH_BY_LENGTH = {32: Kind.MD5, 40: Kind.SHA1, 64: Kind.SHA256}
# The scheme is ASCII: where case is ignored, `[a-z]` would also take a long s and a dotless i.
_URL = re.compile(r"(?a:([a-z][a-z0-9+]*+)://)?([^/?#\s]++)(\S*+)", re.IGNORECASE)
_WITH_PORT = re.compile(r"\[([^\]]++)\](?::\d++)?|([^:]++):\d++")
_ACCOUNT = re.compile(r"\w[\w .'$@#+-]{0,127}")
# What exports and alerts write where they have no name.
_NO_NAME = frozenset({"n/a", "na", "nan", "no", "none", "null", "tbd", "unknown", "yes"})


def ip(value: str) -> Indicator | None:
    """A port or a prefix length is dropped. 0.0.0.0 and netmasks are nobody's address."""
    found = address(_without_port(value.partition("/")[0]))
    return None if found is None or found.value == "::" or found.value.startswith(("0.", "255.")) else found


def domain(value: str) -> Indicator | None:
    name = domain_name(_without_port(value.removeprefix("*.")))
    return Indicator(Kind.DOMAIN, name) if name else ip(value)


def url(value: str) -> Indicator | None:
    """Credentials are dropped. A missing scheme becomes http, as it does when Slack makes the link."""
    parts = _URL.fullmatch(value.replace(" ", "%20"))
    if parts is None:
        return None
    scheme, authority, rest = parts.groups()
    if not scheme and not rest:
        return domain(authority)
    try:
        server = urlsplit("//" + authority.rpartition("@")[2])
        name, port = server.hostname or "", f":{server.port}" if server.port else ""
    except ValueError:
        return None
    literal = address(name)
    canonical = literal.value if literal else host_name(name) if scheme else domain_name(name)
    if canonical is None:
        return None
    canonical = f"[{canonical}]" if ":" in canonical else canonical
    return Indicator(Kind.URL, f"{(scheme or 'http').lower()}://{canonical}{port}{rest}")


def email(value: str) -> Indicator | None:
    local, _, server = (
        value.lower().rpartition("<")[2].removesuffix(">").removeprefix("mailto:").rpartition("@")
    )
    name = domain_name(server)
    if name is None or not re.fullmatch(r"[\w.%+'#=-]{1,64}", local):
        return None
    return Indicator(Kind.EMAIL, f"{local}@{name}")


def file_hash(value: str) -> Indicator | None:
    kind = _HASH_BY_LENGTH.get(len(value))
    # Sysmon writes zeros for a hash that it could not take.
    if kind is None or not re.fullmatch(r"[0-9a-fA-F]+", value) or not value.strip("0"):
        return None
    return Indicator(kind, value.lower())


def cve(value: str) -> Indicator | None:
    parts = re.fullmatch(r"CVE[-–—_ ]([0-9]{4})[-–—_ ]([0-9]{4,7})", value, re.IGNORECASE)
    return Indicator(Kind.CVE, f"CVE-{parts[1]}-{parts[2]}") if parts else None


def host(value: str) -> Indicator | None:
    """The short name in upper case, which is all that every product agrees on."""
    if literal := ip(value):
        return literal
    name = host_name(_without_port(value).rpartition("\\")[2].removesuffix("$"))
    if name is None or name in _NO_NAME or not re.match("[^.]*[a-z]", name):
        return None
    if name.count(".") == 1 and domain_name(name):
        return Indicator(Kind.DOMAIN, name)
    return Indicator(Kind.HOST, name.partition(".")[0].upper())


def user(value: str) -> Indicator | None:
    """The account in lower case, without DOMAIN\\. A UPN stays whole: cloud logs know no other name."""
    name = squeeze(value.rpartition("\\")[2]).lower().removeprefix("@")
    return Indicator(Kind.USER, name) if _ACCOUNT.fullmatch(name) and name not in _NO_NAME else None


def _without_port(value: str) -> str:
    parts = _WITH_PORT.fullmatch(value)
    return (parts[1] or parts[2]) if parts else value
