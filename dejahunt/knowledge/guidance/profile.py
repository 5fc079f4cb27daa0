"""Works out what kind of incident a title, an alert or a note describes, and how far it has got."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dejahunt.knowledge.attack import AttackCatalog, Technique, parent_of, technique_ids
from dejahunt.knowledge.guidance.plan import (
    ActionPlan,
    bare_lists_last,
    first_unfinished,
    plan_from_reference,
)
from dejahunt.knowledge.guidance.references import ReferenceResolver
from dejahunt.knowledge.guidance.related import UNSEEN_TACTIC, find_related
from dejahunt.knowledge.indicators import IndicatorType, extract_indicators
from dejahunt.knowledge.playbooks import PlaybookDocument, PlaybookPassage, phase_of
from dejahunt.knowledge.scenarios import Scenario, Stage
from dejahunt.knowledge.search import (
    PlaybookMatch,
    SearchService,
    TechniqueMatch,
    playbook_subject,
    terms,
    with_general_words,
)

MAX_PLAYBOOKS = 4
CONFIDENCE_WEIGHT = 4.0  # a playbook's fit is its score plus its confidence, so weighted
MIN_FIT = 9.5  # a case keeps its playbooks, so it asks more of them than one reply does
SURE_FIT = 12.0  # with less, it must also cite the technique, or have a word of the text in its title
TEAM_MERIT = 2.5  # the team's own playbook goes before a built-in one that fits as well
MIN_MERIT_SHARE = 0.75  # of the best playbook's; one with less is about something else
MIN_BUILT_IN_CONFIDENCE = 1.2

# The votes for a stage. The best technique has about one, and the others fewer as their scores fall.
SCORE_PER_VOTE = 5.0
CLEAR_SCORE = 4.5
MAX_TECHNIQUE_VOTES = 2.0
VOTES_KEPT_PER_POINT = 0.5
WEAK_TECHNIQUE_SHARE = 0.4
NAMED_TECHNIQUE_VOTES = 3.0
NAMED_STAGE_VOTES = 1.2
PINNING_STAGE_VOTES = 0.4  # settles which of a technique's several tactics is meant
PLAYBOOK_VOTES = 0.9
# Any malware was once obtained, and any server set up, but that is seldom what a defender has seen.
UNSEEN_TACTIC_SHARE = 0.2
# Many techniques also help an attacker to hide, which is seldom what they are for.
EVASION_TACTICS = ("defense-evasion", "stealth")
EVASION_SHARE = 0.6
# A stolen account or an open VPN also lets an attacker stay, but is first seen as the way in.
ENTRY_TACTIC = "initial-access"

# FS-02, j.smith, svc_sql, jo@example.com, 10.0.0.5 or ticket 4471, with the word before it, but not a CVE.
_NAME = re.compile(
    r"""(?:\b(?:on|from|for|to)\ )? (?<![\w.@-]) (?!CVE-)
        (?: [a-z]{1,20} (?:-[a-z]{1,20}){0,3} -\d{1,6}
          | [\w.+-]{1,64} @ [\w.-]{1,100}
          | [a-z] \. [a-z]{4,20} (?![.\w])
          | (?:svc|adm) [_-] \w{1,40}
          | \d{1,3} (?:\.\d{1,3}){3}
          | (?:ticket|case|incident|alert) \ \#? \d{1,9}
        )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HOST_NAME = re.compile(r"(?<![\w.@-])(?!CVE-|SHA-)[a-z]{2,20}(?:-[a-z]{1,20}){0,3}-\d{1,6}\b", re.IGNORECASE)
_GENERAL_NAMES = {
    IndicatorType.URL: "the URL",
    IndicatorType.DOMAIN: "the domain",
    IndicatorType.CLOUD_KEY: "the cloud credentials",
    **dict.fromkeys([IndicatorType.IPV4, IndicatorType.IPV6, IndicatorType.EMAIL], "the address"),
    **dict.fromkeys([IndicatorType.MD5, IndicatorType.SHA1, IndicatorType.SHA256], "the hash"),
}
# Any incident is one of these, so they would only favour the playbooks that use them most.
_VAGUE_WORDS = re.compile(
    r"\b(?:suspicious|suspected|unusual|odd|strange|possible|potential|activity|behaviou?r|alerts?|incident"
    r"|issue|problem|detected|test(?: ticket)?|compromised|hacked|pwned|popped|breached|intrusion)\b",
    re.IGNORECASE,
)
MAX_CHARACTERS = 10_000
MAX_HEADLINE_CHARACTERS = 200


@dataclass(frozen=True)
class IncidentProfile:
    """The playbooks and techniques that a text clearly points to, the likeliest first, and their tactics."""

    playbooks: list[PlaybookDocument] = field(default_factory=list)
    techniques: list[Technique] = field(default_factory=list)
    tactic_votes: dict[str, float] = field(default_factory=dict)  # by short name
    headline: str = ""  # the text's first line, which may call a stage by name

    def first_steps(self) -> ActionPlan | None:
        plans = (plan_from_reference(PlaybookPassage(document), None) for document in self.playbooks)
        return first_unfinished(bare_lists_last(plans), done=())

    def stage_in(self, scenario: Scenario) -> Stage | None:
        """The stage that the text shows. None if it shows none, or a tactic that the scenario leaves out."""
        words = set(terms(self.headline))
        votes = defaultdict(float, self.tactic_votes)
        for stage in scenario.stages:
            names = (set(terms(name.replace("-", " "))) for name in (stage.name, *stage.aliases))
            if self.playbooks and not phase_of(stage.name) and any(name and name <= words for name in names):
                votes[stage.id] += NAMED_STAGE_VOTES
            if self.techniques and stage.id in votes and _pins(stage, self.techniques[0]):
                votes[stage.id] += PINNING_STAGE_VOTES
        return scenario.stage(max(votes, key=votes.__getitem__)) if votes else None


def profile_incident(search: SearchService, resolver: ReferenceResolver, text: str) -> IncidentProfile:
    """It embeds the text, so it must not be called inside a write transaction."""
    text = text.strip()[:MAX_CHARACTERS]
    catalog = resolver.catalog
    named = [catalog.techniques[key] for key in catalog.current_ids(technique_ids(text))]
    searched = _VAGUE_WORDS.sub(" ", with_general_words(without_names(text)))
    if not named and not terms(searched):
        return IncidentProfile()
    related = find_related(search, resolver, searched, named, spare=2)
    likeliest = [*named, *(match.technique for match in related.techniques[:1] if not match.weak)]
    playbooks = closest_playbooks(
        [match for match in related.playbooks if fits_a_case(match, searched, likeliest)]
    )
    matches = [replace(match, weak=not _is_clear(search, searched, match)) for match in related.techniques]
    strong = [match for match in matches if not match.weak]
    seen = [match.technique for match in strong[:1] if UNSEEN_TACTIC not in match.technique.tactics]

    votes = {tactic.shortname: 0.0 for tactic in catalog.tactics}  # in this order, the earlier wins a tie
    for technique, weight in _technique_votes(named, matches if playbooks else strong, playbooks, catalog):
        for tactic in votes.keys() & technique.tactics:
            votes[tactic] += weight * _share(tactic, technique)
    return IncidentProfile(
        playbooks,
        techniques=named or seen,
        tactic_votes={tactic: count for tactic, count in votes.items() if count},
        headline=text.partition("\n")[0][:MAX_HEADLINE_CHARACTERS],
    )


def without_names(text: str) -> str:
    """The names of hosts and accounts say nothing of what happened to them, and dilute the words that do."""
    return _NAME.sub(" ", text)


def with_values_unnamed(text: str) -> str:
    """A playbook says "the host" or "the address" where a question names one."""
    return re.sub(r"\S+", lambda word: _general_name(word[0]), _HOST_NAME.sub("the host", text))


def _general_name(word: str) -> str:
    kinds = [indicator.kind for indicator in extract_indicators(word)]
    return next((_GENERAL_NAMES[kind] for kind in kinds if kind in _GENERAL_NAMES), word)


def closest_playbooks(matches: Sequence[PlaybookMatch]) -> list[PlaybookDocument]:
    """The best strong match and those that fit about as well.

    The best built-in playbook needs only to fit, since it often answers what a team's own leaves out.
    """
    strong = sorted((match for match in matches if not match.weak), key=_merit, reverse=True)
    chosen = [match for match in strong if _merit(match) >= MIN_MERIT_SHARE * _merit(strong[0])]
    chosen = chosen[:MAX_PLAYBOOKS] or strong[:1]
    built_in = next((match for match in strong if match.document.built_in), None)
    if built_in and built_in not in chosen and built_in.confidence >= MIN_BUILT_IN_CONFIDENCE:
        chosen = [*chosen[: MAX_PLAYBOOKS - 1], built_in]
    return [match.document for match in chosen]


def _share(tactic: str, technique: Technique) -> float:
    """How much of a technique's vote goes to one of its tactics."""
    if ENTRY_TACTIC in technique.tactics:
        return float(tactic == ENTRY_TACTIC)
    share = 1 / math.sqrt(len(technique.tactics))
    if tactic == UNSEEN_TACTIC:
        return UNSEEN_TACTIC_SHARE * share
    if tactic in EVASION_TACTICS and len(technique.tactics) > 1:
        return EVASION_SHARE * share
    return share


def _is_clear(search: SearchService, text: str, match: TechniqueMatch) -> bool:
    """A title is about an attack even when it is too short for search to be sure of that."""
    return (not match.weak or match.score >= CLEAR_SCORE) and search.is_corroborated(text, match.technique)


def _pins(stage: Stage, technique: Technique) -> bool:
    return parent_of(technique.id) in map(parent_of, stage.context.mitre_techniques)


def fits_a_case(match: PlaybookMatch, text: str, techniques: list[Technique]) -> bool:
    """Whether a case about this text, with these as its likeliest techniques, would follow the playbook."""
    if _fit(match) >= SURE_FIT or not techniques:
        return _fit(match) >= MIN_FIT
    document = match.document
    is_cited = any(parent_of(each.id) in map(parent_of, document.techniques) for each in techniques)
    is_in_title = not set(terms(text)).isdisjoint(terms(playbook_subject(document)))
    return _fit(match) >= MIN_FIT and (is_cited or is_in_title)


def _fit(match: PlaybookMatch) -> float:
    return match.score + CONFIDENCE_WEIGHT * match.confidence


def _merit(match: PlaybookMatch) -> float:
    return _fit(match) if match.document.built_in else _fit(match) + TEAM_MERIT


def _technique_votes(
    named: list[Technique],
    matches: list[TechniqueMatch],
    playbooks: list[PlaybookDocument],
    catalog: AttackCatalog,
) -> Iterator[tuple[Technique, float]]:
    for technique in named:
        yield technique, NAMED_TECHNIQUE_VOTES
    for match in matches:
        best_votes = min(matches[0].score / SCORE_PER_VOTE, MAX_TECHNIQUE_VOTES)
        votes = best_votes * VOTES_KEPT_PER_POINT ** (matches[0].score - match.score)
        yield match.technique, votes * WEAK_TECHNIQUE_SHARE if match.weak else votes
    for document in playbooks:
        if cited := catalog.current_ids(document.techniques):  # the first is the one that it is about
            yield catalog.techniques[parent_of(cited[0])], PLAYBOOK_VOTES
            return
