"""Refanging: undoing an analyst's defanging and Slack's markup, so that indicators can be recognised."""

import re
from functools import lru_cache

from dejahunt.knowledge.indicators.domains import is_domain
from dejahunt.knowledge.indicators.model import ip_indicator

# Stands for a dot that was defanged, which shows that the writer meant an indicator.
DEFANGED_DOT = "\ue000"

_LOOKALIKE_CHARACTERS = str.maketrans(
    dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff" + DEFANGED_DOT, "")
    | dict.fromkeys("\u2010\u2011\u2012\u2212", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f", " ")
)
# No database stores a NUL or half a surrogate pair.
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_SLACK_LINK = re.compile(
    r"<((?:[a-z]{2,8}(?:://|\[:)|mailto:|tel:)[^<>|\s]++)(?:\|([^<>]*+))?>", re.IGNORECASE
)
_SLACK_MENTION = re.compile(r"<[@#!][^<>]*+>")
_ITALICS = re.compile(r"(?<![\w./=\\\]-])_((?:[^_\n]|(?<=[^\W_])_(?=[^\W_])){1,300}+)_(?!\w)")
_DOT = re.compile(
    r""" \ ?[\[({]\ ?(?:\.|dot)\ ?[\])}]\ ?(?=\w)
       | (?<=\w) (?:\[\.|\.\]) (?=\w)
       | (?<=\d) \ \.\ (?=\d) | (?<=\w) \ \.\ (?=(?:com|net|org)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
# Regular expressions escape the dots of file names too, so this one proves nothing.
_ESCAPED_DOT = re.compile(r"(?<=\w)\\\.(?=\w)")
_AT = re.compile(r" ?[\[({] ?(?:@|at) ?[\])}] ?(?=\w)", re.IGNORECASE)
_BRACKETED = re.compile(r"[\[({](://|::?|//?)[\])}]")
# A browser takes any number of slashes after the scheme, leaning either way.
_SCHEME = re.compile(r"\[?(?:h(?:[xt]{2}|\*\*|__|\[[xt]{2}\])p|(fxp))(?:\[?(s)\]?)?\]?:[/\\]{1,8}", re.I)
_FILE_SCHEME = re.compile(
    r"\bfile:(?:(?:[/\\]{2}|[/\\]{4,5})(?=(?P<server>[\w-]{2}))|///(?=\w:)|//(?=/))", re.I
)
_SPELLED_OUT = re.compile(
    r"(?<![\w.-])(?:([\w.+-]{1,64}+) at )?((?:[\w-]{1,63}+ dot ){1,8}[\w-]{1,63}+)", re.IGNORECASE
)
# "The dot com bubble", "a green dot in Teams" and "look at example dot com".
_ABOUT_A_DOT = re.compile(r"^(?:an?|the)\.|\.(?:at|be|by|in|it|me|no|to|us)$", re.IGNORECASE)
_BEFORE_A_PLACE = re.compile(
    r"\w{3,}(ed|ing)|an?|are|is|it|lives|looks?|me|points?|server|site|the|us|was", re.I
)


@lru_cache(maxsize=16)  # several readers look at each line of an alert
def refang(text: str) -> str:
    """Plain text with live indicators, in which each dot that was defanged is DEFANGED_DOT."""
    text = text.translate(_LOOKALIKE_CHARACTERS)
    text = _UNSTORABLE.sub(" ", text)
    text = _SLACK_LINK.sub(_unwrap_link, text)
    text = _SLACK_MENTION.sub(" ", text)
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    text = _ESCAPED_DOT.sub(".", text).replace("\\/", "/")
    text = _ITALICS.sub(r" \1 ", text)
    text = _DOT.sub(DEFANGED_DOT, text)
    text = _AT.sub("@", text)
    text = _BRACKETED.sub(r"\1", text)
    text = _SCHEME.sub(_restore_scheme, text)
    text = _FILE_SCHEME.sub(lambda link: " \\\\" if link["server"] else " ", text)
    return _SPELLED_OUT.sub(_join_spelled_out, text)


def _restore_scheme(match: re.Match[str]) -> str:
    protocol = "ftp" if match[1] else "http"
    secure = match[2] or ""
    return f"{protocol}{secure}://"


def _unwrap_link(link: re.Match[str]) -> str:
    """What was typed, if Slack made the link by itself, and otherwise the target."""
    target, label = link[1], link[2] or ""
    if target.startswith("tel:"):
        return label
    target = target.removeprefix("mailto:")
    autolinked = target.lower().removesuffix("/") == "http://" + label.lower().removesuffix("/")
    typed = label if autolinked else target
    # Slack links only the part of a half-defanged name that looks live, so the pieces must meet again.
    if "/" not in typed or _DOT.match(link.string, link.end()):
        return typed
    return f"{typed} "


def _join_spelled_out(spelled: re.Match[str]) -> str:
    local = spelled[1]
    name = re.sub(" dot ", ".", spelled[2], flags=re.IGNORECASE)
    if _ABOUT_A_DOT.search(name) or not (is_domain(name) or ip_indicator(name)):
        return spelled[0]
    if local is None:
        return name
    return f"{local} at {name}" if _BEFORE_A_PLACE.fullmatch(local) else f"{local}@{name}"
