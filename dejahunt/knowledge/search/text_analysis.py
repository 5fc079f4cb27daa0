"""Turns text into search terms: tokenising, stop words, stemming and exact strings."""

import re
import unicodedata
from functools import lru_cache

# A word, or an exact string made of several: mstsc.exe, CVE-2021-44228, 10.0.0.5, svc_backup.
_TOKEN = re.compile(r"[^\W_]+(?:[._\-:@]{1,2}[^\W_]+)*")
_PIECE = re.compile(r"[^\W_]+")
_CAMEL_CASE_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SUFFIX = re.compile(r"(?<=.{3})(?:ations?|ating|ated|ates?|ions?|ings?|ed|(?<![su])s)$")
_STEM_TAIL = re.compile(r"(?<=...)e$|(?<=..([bdgmnpt]))\1$")  # share, and scann from scanning
_EXACT_STRING = re.compile(
    r"""[^\W\d]\w[._:@]+\w\w         # mstsc.exe, svc_backup
      | \w-\d{3} | \d+\.\d+\.\d+    # CVE-2021-44228, 10.0.0.5
      | ^(?=.{5})(?=.*\d)[^\W\d] | ^0x\w | ^(?=.*\d)\w{16}    # log4shell, 0x17, a hash
      | ^(?=.{11}).*[a-z]-?[A-Z][a-z]    # CreateRemoteThread, Get-ADUser
      | ^(?!19|20)\d{4}$                # an event ID, but not a year
    """,
    re.VERBOSE,
)
_URL_SCHEME = re.compile(r"h(?:tt|xx)ps?(?:://|\[://\]|\[:\]//)", re.IGNORECASE)
_IPV4 = re.compile(r"\d(?<!\w\d)\d{0,2}(?:\.\d{1,3}){3}\b")  # a digit first is much faster than \b
# A switch, a path, a variable, a dotted name or a cmdlet.
_CODE_WORD = re.compile(r"^[-/]\w|[\\$|=<>]|\w[./_]\w|^[A-Z][a-z]+-[A-Z]")
_MIN_CODE_SHARE = 0.25
_NGRAM_LENGTH = 4
_MAX_TOKEN_LENGTH = 80  # a SHA-256 fits, a block of Base64 does not
_STOP_WORD_LIST = """
    a about after again all also am an and any anyone are as at be because been before being both but by can
    could did do does doing each for from get got had has have having he her here him his how i if in into is
    it its just ll may me might more most must my no nor not now of off on once only or other our out over own
    please re s same she should so some such t than that the their them then there these they this those
    through to too under until up us ve very was we were what when where whether which while who whom why will
    with would you your
"""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())


def terms(text: str) -> list[str]:
    """The stems of the text's words, less stop words. An exact string counts whole, and by its pieces too."""
    found: list[str] = []
    for word in _normalize(text).split():
        found += _cached_word_terms(word) if len(word) <= _MAX_TOKEN_LENGTH else _word_terms(word)
    return found


def behaviour_terms(text: str) -> list[str]:
    """Like `terms`, but suited to telling which technique a text describes.

    A link says that something was fetched, not that HTTP was abused, so its scheme becomes "URL". An IP
    address is kept whole, since its numbers mean nothing apart.
    """
    text = _URL_SCHEME.sub(" URL ", _normalize(text))
    return terms(_IPV4.sub(" ", text)) + _IPV4.findall(text)


def character_ngrams(text: str) -> list[str]:
    """The 4-grams of each word, which find `lsass` in `lsassdump.ps1`."""
    words = (f" {piece} " for piece in _PIECE.findall(text.casefold()) if len(piece) <= _MAX_TOKEN_LENGTH)
    return [
        word[start : start + _NGRAM_LENGTH]
        for word in words
        for start in range(len(word) - _NGRAM_LENGTH + 1)
    ]


def looks_like_code(text: str) -> bool:
    """Whether the text is more a command line or a script than it is prose."""
    words = text.split()
    code_words = [word for word in words if _CODE_WORD.search(word)]
    return len(code_words) >= _MIN_CODE_SHARE * max(len(words), 1)


def exact_strings(text: str) -> list[str]:
    """The tokens that name one thing, such as a file, a CVE, an event ID or an API call, in lower case."""
    strings = (token.casefold() for token in _tokenize(_normalize(text)) if _EXACT_STRING.search(token))
    return list(dict.fromkeys(strings))


def fold(text: str) -> str:
    """Normalise and case-fold a text, ready for `contains_exact`."""
    return _normalize(text).casefold()


def contains_exact(folded_text: str, string: str) -> bool:
    """Whether the text contains the string as a whole: 10.0.0.5 is not in 10.0.0.55."""
    if string not in folded_text:
        return False
    whole = rf"(?<![^\W_])(?<!\d\.){re.escape(string)}(?![^\W_]|\.\d)"
    return re.search(whole, folded_text) is not None


def _tokenize(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if len(token) <= _MAX_TOKEN_LENGTH]


def _normalize(text: str) -> str:
    """Undo the hyphens that word processors put in, and the dots that analysts defang."""
    if not text.isascii():
        text = re.sub("[\u2010-\u2013]", "-", unicodedata.normalize("NFKC", text))
    return text.replace("[.]", ".")


def _word_terms(word: str) -> tuple[str, ...]:
    """The terms of what stands between two spaces."""
    return tuple(term for token in _tokenize(word) for term in _token_terms(token))


_cached_word_terms = lru_cache(maxsize=1 << 16)(_word_terms)


def _token_terms(token: str) -> tuple[str, ...]:
    """The token itself and, unless it is an ordinary word, its pieces and their camel-case words."""
    words = [token]
    is_ordinary_word = token.isalpha() and (token.islower() or token.istitle())
    if not is_ordinary_word:
        pieces = _PIECE.findall(token)
        words += pieces
        for piece in pieces:
            if piece.isalpha() and piece.isascii():
                words += [word for word in _CAMEL_CASE_WORD.findall(piece) if len(word) > 2]
    folded = [word.casefold() for word in words]
    return tuple(dict.fromkeys(_stem(word) for word in folded if word not in _STOP_WORDS))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return f"{word[:-3]}y"
    return _STEM_TAIL.sub("", _SUFFIX.sub("", word))
