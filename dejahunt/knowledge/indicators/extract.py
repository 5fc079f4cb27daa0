"""Extracting indicators from a pasted message, or from a field of an export."""

from collections.abc import Callable
from functools import lru_cache

from dejahunt.knowledge.common import squeeze
from dejahunt.knowledge.indicators import artifacts, values
from dejahunt.knowledge.indicators import patterns as shapes
from dejahunt.knowledge.indicators.model import Indicator
from dejahunt.knowledge.indicators.refanging import DEFANGED_DOT, refang
from dejahunt.knowledge.indicators.scan import IndicatorScanner

# Whatever can contain another indicator comes before it.
_PASSES = (
    (shapes.URL, shapes.read_url),
    (artifacts.TYPED_ARTIFACT, artifacts.read_typed_artifact),
    (artifacts.PATH_OR_KEY, artifacts.read_path_or_key),
    (shapes.LABELLED_NAME, shapes.read_labelled_name),
    (shapes.URL_WITHOUT_SCHEME, shapes.read_url_without_scheme),
    (shapes.EMAIL, shapes.read_email),
    (shapes.DOMAIN, shapes.read_domain),
    (shapes.IPV6, shapes.read_ipv6),
    (shapes.IPV4, shapes.read_ipv4),
    (shapes.HASH, shapes.read_hash),
    (shapes.CVE, shapes.read_cve),
    (artifacts.CLOUD_KEY, artifacts.read_cloud_key),
)

_HINTS: dict[Callable[[str], Indicator | None], tuple[str, ...]] = {
    values.ip: ("ip", "ipv4", "ipv6", "address"),
    values.file_hash: ("hash", "filehash", "md5", "sha1", "sha256"),
    values.host: ("host", "hostname", "device", "computer"),
    values.user: ("user", "username", "account", "upn"),
    values.domain: ("domain", "fqdn", "dns"),
    values.url: ("url", "uri"),
    values.email: ("mail", "email", "mailbox"),
    values.cve: ("cve",),
    artifacts.file: ("file", "filename"),
    artifacts.path: ("path", "filepath"),
    artifacts.registry: ("registry", "registrykey"),
    artifacts.cloud_key: ("cloudkey", "accesskeyid"),
}
_READER_BY_HINT = {hint: read for read, hints in _HINTS.items() for hint in hints}


def extract_indicators(text: str) -> list[Indicator]:
    """Every indicator in the text, once each and in order."""
    return _scan(text).indicators


def without_indicators(text: str) -> str:
    """The prose that remains, on one line and without Slack's links and mentions."""
    return squeeze(_scan(text).remaining_text)


def indicator_of(kind_hint: str, value: str) -> Indicator | None:
    """Read a field whose type is known. None if the value is not of that type, or the hint is unknown."""
    hint = "".join(filter(str.isalnum, kind_hint.lower()))
    read = _READER_BY_HINT.get(hint)
    if read is None:
        return None
    return read(refang(value).replace(DEFANGED_DOT, ".").strip())


@lru_cache(maxsize=16)  # one request asks for the same text's indicators, and for its prose, several times
def _scan(text: str) -> IndicatorScanner:
    scanner = IndicatorScanner(text)
    for pattern, read in _PASSES:
        scanner.extract(pattern, read)
    return scanner
