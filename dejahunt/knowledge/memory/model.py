"""A case or an incident, in the one form in which it is remembered and compared."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from dejahunt.knowledge.attack.ids import parent_of, technique_ids
from dejahunt.knowledge.cases.model import Case, Verdict
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.incidents.model import Incident
from dejahunt.knowledge.indicators.extract import extract_indicators
from dejahunt.knowledge.indicators.model import Indicator, Kind
from dejahunt.knowledge.lazy import cached_property
from dejahunt.knowledge.search.words import terms
from dejahunt.knowledge.text import clip
from dejahunt.knowledge.visibility import Reach

CASE, SAMPLE = "case", "sample"
SAMPLES = Caveat(
    "sample_data",
    "Samples are invented, and are not your team's history. `dejahunt import incidents FILE` brings that in.",
)
GIST_CHARACTERS = 900  # about what the local model reads
WORDS_CHARACTERS = 20_000
_DEFENDER_LINK = re.compile(r"https://security\.microsoft\.(?:com|us)/incident[s2]/(\d+)")


@dataclass(frozen=True)
class Record:
    id: str
    origin: str  # CASE, SAMPLE, or the tool that it was exported from
    title: str
    description: str = ""
    verdict: Verdict | None = None
    lesson: str = ""
    created: datetime | None = None
    status: str = ""
    severity: str = ""
    url: str = ""
    indicators: tuple[Indicator, ...] = ()
    techniques: tuple[str, ...] = ()
    inferred: bool = False  # the techniques were worked out from the text
    doubtful: bool = False  # and even the likeliest of them was a weak match
    reach: Reach = Reach.TEAM
    channel: str | None = None  # where it is at home
    platform: str | None = None  # where to ask whether that channel is still public, if that matters
    source_id: str = ""
    file: str = ""  # the name of the export
    version: str = ""  # of one that a sync brought in: a digest of what its source said

    @property
    def alias(self) -> str:
        """Its ID as a Defender incident, if it is of a Sentinel workspace that has moved to that portal."""
        link = _DEFENDER_LINK.match(self.url) if self.origin == "sentinel" else None
        return f"defender-{link[1]}" if link else ""

    @property
    def is_shared(self) -> bool:
        return self.reach is Reach.TEAM

    @cached_property
    def gist(self) -> str:
        """What is embedded."""
        parts = (self.title, clip(self.description, GIST_CHARACTERS * 2 // 3), self.lesson)
        return clip(". ".join(part.rstrip(".") for part in parts if part), GIST_CHARACTERS)

    @cached_property
    def keys(self) -> frozenset[str]:
        """Everything that it can be looked up by."""
        words = terms(f"{self.title}\n{self.lesson}\n{self.description[:WORDS_CHARACTERS]}")
        indicators = (found for indicator in self.indicators for found in (indicator, *indicator.within))
        techniques = {*self.techniques, *map(parent_of, self.techniques)}
        words += filter(None, map(name_word, self.indicators))
        words += [alias_key(self.alias)] if self.alias else []
        return frozenset([*words, *map(indicator_key, indicators), *map(technique_key, techniques)])


def indicator_key(indicator: Indicator) -> str:
    """No word holds a space, so an indicator is never confused with one, or matched in part."""
    return f"{indicator.kind} {indicator.value}"


@lru_cache(maxsize=4096)  # each is asked for again for every record that it is compared with
def name_word(indicator: Indicator) -> str | None:
    """A host or a user as a word, since people mostly write them with no label."""
    return next(iter(terms(indicator.value)), None) if indicator.kind in (Kind.HOST, Kind.USER) else None


def technique_key(technique_id: str) -> str:
    return f"technique {technique_id}"


def alias_key(record_id: str) -> str:
    return f"alias {record_id}"


def case_record(case: Case) -> Record | None:
    """None for a case that has no more than a stage. What its notes mention counts, unless it was dropped."""
    if not (case.title or case.notes or case.lesson or case.indicators or case.techniques):
        return None
    text, dropped = "\n".join([case.title or "", *case.notes, case.lesson]), case.dropped
    indicators = dict.fromkeys(
        [*case.indicators, *(item for item in extract_indicators(text) if item not in dropped)]
    )
    techniques = dict.fromkeys(
        [*case.techniques, *(item for item in technique_ids(text) if item not in dropped)]
    )
    return Record(
        id=case.id,
        origin=CASE,
        title=case.name,
        description="\n".join(case.notes),
        verdict=case.verdict,
        lesson=case.lesson,
        created=case.standing[0].at,
        status="open" if case.is_open else "closed",
        indicators=tuple(indicators),
        techniques=tuple(techniques),
        reach=case.reach,
        channel=case.place.channel,
        platform=None if case.is_released else case.platform,
    )


def incident_record(incident: Incident, *, file: str = "", channel: str | None = None) -> Record:
    """A TLP:RED incident is at home in `channel`, and is seen nowhere else."""
    reach = (
        Reach.EVERYONE if incident.origin == SAMPLE else Reach.CHANNEL if incident.restricted else Reach.TEAM
    )
    return Record(
        id=_incident_id(incident),
        origin=incident.origin,
        title=incident.title,
        description=incident.description,
        verdict=incident.verdict,
        lesson=incident.lesson,
        created=incident.created,
        status=incident.status,
        severity=incident.severity,
        url=incident.url,
        indicators=incident.indicators,
        techniques=incident.techniques,
        reach=reach,
        channel=channel if incident.restricted else None,
        source_id=incident.source_id,
        file=file,
    )


def _incident_id(incident: Incident) -> str:
    """INC-212 and SEC-7 need no more. A bare 42 could be from any tool."""
    given = incident.source_id
    is_a_name = given[:1].isalpha() and not given.upper().startswith(("CASE-", "SAMPLE-"))
    if incident.origin in ("file", "jira") and is_a_name:
        return given
    return f"{'INC' if incident.origin == 'file' else incident.origin}-{given}"
