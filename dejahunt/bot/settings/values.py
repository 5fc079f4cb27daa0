"""Reading one setting, with an error that names it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from dejahunt.knowledge.errors import UserError

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


@dataclass(frozen=True)
class Values:
    environment: Mapping[str, str]

    def text(self, name: str) -> str:
        return self.environment.get(name, "").strip()

    def path(self, name: str) -> Path | None:
        text = self.text(name)
        if any(character < " " for character in text):
            fix = "Between double quotes, a backslash starts an escape: use single quotes."
            raise UserError("bad_setting", f"{name} has a control character in its path. {fix}")
        try:
            return Path(text).expanduser().absolute() if text else None
        except RuntimeError as error:
            fix = f"Set {name} to a full path: its `~` leads to nobody's home folder."
            raise UserError("bad_setting", fix) from error

    def ids(self, name: str) -> frozenset[str]:
        return frozenset(self.text(name).replace(",", " ").split())

    def flag(self, name: str, *, default: bool) -> bool:
        word = self.text(name).lower()
        if word and word not in _YES + _NO:
            raise UserError("bad_setting", f"Set {name} to 1 or 0.")
        return word in _YES if word else default

    def number(self, name: str, default: int, *, highest: int) -> int:
        text = self.text(name) or str(default)
        if not text.isdecimal() or len(text) > 100 or int(text) > highest:
            raise UserError("bad_setting", f"Set {name} to a whole number up to {highest}.")
        return int(text)

    def url(self, name: str) -> str:
        url = self.text(name)
        if url and not _is_secure(url):
            raise UserError("bad_setting", f"Set {name} to an HTTPS URL. Plain HTTP is for loopback only.")
        return url

    def origin(self, name: str, *, default: str, neither: str) -> str | Path | None:
        if self.text(name).lower() == neither:
            return None
        return self.url(name) if "://" in self.text(name) else self.path(name) or default


def _is_secure(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    on_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return bool(parts.hostname) and (parts.scheme == "https" or (parts.scheme == "http" and on_loopback))
