"""The shape of each sort of indicator, and the surroundings that show a look-alike for what it is.

To keep the time linear, a pattern starts only at the start of a word and repeats possessively or to a bound.
"""

import re

from dejahunt.knowledge.indicators import values
from dejahunt.knowledge.indicators.domains import is_domain
from dejahunt.knowledge.indicators.model import Indicator, address
from dejahunt.knowledge.indicators.scan import Candidate, Found, whole

# Not \w, as Chinese and Japanese put no space between a word and a name.
_LETTER = r"[0-9A-Za-z_\u00c0-\u1fff-]"
_NAME = rf"{_LETTER}++(?:\.{_LETTER}++)++"
_PORT_OR_PREFIX = r"(?:[:/]\d{1,5}+(?![\w.:]\w))?"
_NEXT_IN_A_LIST = r"[,;](?:[a-z]{3,5}://|\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{32})"
# After a comma the URL is a cell of CSV, which the next comma ends.
_CELL = r"(?P<cell>(?<=,))?"
_URL_TAIL = rf"""(?:(?!{_NEXT_IN_A_LIST}|(?(cell),|(?!))|\]\()[^\s<>"'`|\\“”‘’«»…—•，。]|'(?=\w))++"""

URL = re.compile(rf"{_CELL}(?:https?|[st]?ftps?|wss?|ldaps?|rmi|smb|tcp)://{_URL_TAIL}", re.IGNORECASE)
URL_WITHOUT_SCHEME = re.compile(
    rf"(?<![@/\\])(?<!{_LETTER})(?<!{_LETTER}\.){_CELL}(?P<name>{_NAME})(?::\d{{1,5}})?/{_URL_TAIL}",
    re.IGNORECASE,
)
EMAIL = re.compile(rf"(?<![\w%+#])\w(?:[\w.%+#-]|(?<=\b[od])'){{0,63}}+@{_NAME}", re.IGNORECASE)
DOMAIN = re.compile(rf"(?<!{_LETTER})(?P<name>{_NAME})(?::\d{{1,5}}+\b(?!\.\d))?")
IPV4 = re.compile(
    rf"""(?<![A-Za-z0-9])(?<!\d\.) (?P<address> \d{{1,3}}(?:\.\d{{1,3}}){{3}} )
    (?: \.\d{{1,5}}(?=\ >|:\ )  # tcpdump puts a dot before the port
      | (?![A-Za-z0-9]|\.\d) {_PORT_OR_PREFIX} )""",
    re.VERBOSE,
)
IPV6 = re.compile(
    rf"""(?<!\w) (?P<address> (?: [23f][0-9a-f]{{3}} | 64(?=:ff9b) | (?=::ffff:|::1\b) )
                              (?::[0-9a-f]{{0,4}}+){{2,8}}+ (?:(?:\.\d{{1,3}}){{3}})? )
    (?!\w) (?:\](?=:\d))? {_PORT_OR_PREFIX}""",
    re.VERBOSE | re.IGNORECASE,
)
HASH = re.compile(r"(?<![a-z0-9])[0-9a-f]{32,64}+(?![a-z0-9])", re.IGNORECASE)
CVE = re.compile(r"(?<![a-z0-9])CVE[-–—_ ]\d{4}[-–—_ ]\d{4,7}(?!\d)", re.IGNORECASE)

_LOWEST_UNLIKELY_VERSION = 170
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_NEXT_SENTENCE = re.compile(r"(?<=[a-z])\.(?:[A-Z][a-z]*|also|and|but|the|then|we)$")
_PATH_OR_VARIABLE = re.compile(r"(?:[\w:%$.)]\\{1,2}|(?:^|[\s\"'`=~.])/(?:[\w.-]++/)*+\.?|\$)$")
_BEFORE_A_VERSION = re.compile(
    r"""(?: (?: versions? | \b(?:ver|v|build|release|firmware|kernel|os|rev|section|oid|cis|chrome) )
            (?:\ (?:is|was|of|now))?
          | \b(?:upgraded?|downgraded?|patched|fixed)\ (?:to|from|in)
        ) [\s.:=*`"'(<>]{0,5} (?:\d[\d.]++(?:,|\ (?:to|and|or|->|→))\ )? $""",
    re.VERBOSE | re.IGNORECASE,
)
_PRODUCT = re.compile(r"\b[A-Z][a-z]\w*/$")
_BEFORE_A_DOMAIN = re.compile(
    r"\b(?:domains?|fqdn|whois|nslookup|dig|resolve[ds]?|site)[\s:=*`\"']{1,5}$", re.I
)
_FILE_ENDING = re.compile(r"(?:[-_]\w+)?\.(?:deb|dll|dmg|exe|jar|msi|pkg|rpm|tar|tgz|zip)\b")
_BEFORE_OTHER_HEX = re.compile(
    r"(?:imp(?:ort)?[ _-]?hash|ja3s?(?:[ _]?hash)?|commit|thumbprint|(?:\b|_|gu|uu)id|(?-i:[a-z]Id))"
    r"(?: is| was)?[\s:=*`\"'(]{0,5}$",
    re.IGNORECASE,
)


def read_url(candidate: Candidate) -> Found | None:
    text = _without_closing_punctuation(candidate.text)
    indicator = values.url(text)
    return Found(indicator, len(text)) if indicator and not _is_attack_site(indicator) else None


def read_url_without_scheme(candidate: Candidate) -> Found | None:
    name, path = candidate.match["name"], _without_closing_punctuation(candidate.text).partition("/")[2]
    if not (candidate.defanged or is_domain(name) or address(name)):
        return None
    # A network, a port, a protocol, or two indicators with a slash between them.
    if re.fullmatch(r"\d{0,5}|tcp|udp", path) or is_domain(path) or address(path):
        return None
    return None if _BEFORE_A_VERSION.search(candidate.before) and address(name) else read_url(candidate)


def read_email(candidate: Candidate) -> Found | None:
    text = _without_next_sentence(candidate.text.rstrip("_-"))
    indicator = values.email(text)
    return Found(indicator, len(text)) if indicator else None


def read_domain(candidate: Candidate) -> Found | None:
    written = candidate.match["name"]
    name = _without_next_sentence(written.rstrip("_-"))
    indicator = values.domain(name.lstrip("-"))
    if indicator is None or address(name) or _is_attack_site(indicator) or _is_code(candidate):
        return None
    meant = (candidate.defanged or _BEFORE_A_DOMAIN.search(candidate.before)) and "_" not in name
    if not (meant or is_domain(name.lstrip("-"))):
        return None
    return whole(candidate, indicator) if name == written else Found(indicator, len(name))


def read_ipv4(candidate: Candidate) -> Found | None:
    if not candidate.defanged and _is_version(candidate):
        return None
    return whole(candidate, values.ip(candidate.match["address"]))


def read_ipv6(candidate: Candidate) -> Found | None:
    text = candidate.match["address"]
    if not re.search(r"\d", text):
        return None
    # The last colon may be punctuation, or come before a port.
    return whole(candidate, values.ip(text if address(text) else text.rpartition(":")[0]))


def read_hash(candidate: Candidate) -> Found | None:
    if candidate.text.isdigit() or _BEFORE_OTHER_HEX.search(candidate.before):
        return None
    return whole(candidate, values.file_hash(candidate.text))


def read_cve(candidate: Candidate) -> Found | None:
    return whole(candidate, values.cve(candidate.text))


def _without_closing_punctuation(url: str) -> str:
    unopened = {closer: url.count(closer) - url.count(opener) for closer, opener in _BRACKETS.items()}
    end = len(url)
    while url[end - 1] in ".,;:!?*~" or unopened.get(url[end - 1], 0) > 0:
        end -= 1
        unopened[url[end]] = unopened.get(url[end], 0) - 1
    return url[:end]


def _without_next_sentence(name: str) -> str:
    """The name in "blocked example.com.It was", where the space is missing."""
    head = _NEXT_SENTENCE.sub("", name)
    return head if is_domain(head.rpartition("@")[2]) else name


def _is_code(candidate: Candidate) -> bool:
    called = candidate.after.startswith("(") and not candidate.text.endswith((".com", ".net", ".org"))
    return called or bool(_PATH_OR_VARIABLE.search(candidate.before))


def _is_version(candidate: Candidate) -> bool:
    if int(candidate.text.partition(".")[0]) >= _LOWEST_UNLIKELY_VERSION:
        return False
    if candidate.text.endswith(".0.0.0") or _FILE_ENDING.match(candidate.after):
        return True
    return bool(_BEFORE_A_VERSION.search(candidate.before) or _PRODUCT.search(candidate.before))


def _is_attack_site(indicator: Indicator) -> bool:
    """A link to ATT&CK names a technique, not something that was observed."""
    return any(part.value == "attack.mitre.org" for part in (indicator, *indicator.within))
