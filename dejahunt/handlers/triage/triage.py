"""`triage`: read an alert, and say how the team's history bears on it."""

import re
from dataclasses import replace

from dejahunt.handlers.core.blocks import Block, Paragraph, SmallPrint, SourceRole, Title, dotted
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.data.triage import TriageData
from dejahunt.handlers.core.grammar import NotACommandError
from dejahunt.handlers.core.messages import Reply
from dejahunt.handlers.core.subject import is_empty, refers_to_parent
from dejahunt.handlers.triage.buttons import triage_buttons
from dejahunt.handlers.triage.history import (
    as_code,
    headline,
    history_blocks,
    open_case_blocks,
    precedent_blocks,
)
from dejahunt.handlers.triage.lookup_findings import AlertIntel, results_data
from dejahunt.handlers.views import (
    PUBLIC_ONLY,
    case_cites,
    profile_of,
    record_cites,
    steps_blocks,
    steps_data,
    technique_item,
)
from dejahunt.handlers.views.known import known_blocks, known_cites
from dejahunt.knowledge.alerts import Alert, FieldMeaning, read_alert
from dejahunt.knowledge.attack import parent_of, technique_ids
from dejahunt.knowledge.cases import Verdict
from dejahunt.knowledge.common import UserError, clip
from dejahunt.knowledge.guidance import IncidentProfile
from dejahunt.knowledge.indicators import IndicatorType, defang_indicator
from dejahunt.knowledge.search import terms
from dejahunt.knowledge.triage import AlertHistory, Assessment, assess_alert, find_open_cases

TITLE_CHARACTERS = 100
VALUES_SHOWN = 5
VALUE_CHARACTERS = 70
DECODED_CHARACTERS = 240
STEPS_SHOWN = 2
_ASKS_HOW = re.compile(
    r"(?:steps|process|procedure|checklist|playbook|guide|tips) (?:for|of|on|when)\b|(?:for|how) "
)
_DESCRIBES_BEHAVIOUR = (
    FieldMeaning.DESCRIPTION,
    FieldMeaning.COMMAND,
    FieldMeaning.PROCESS,
    FieldMeaning.PARENT,
    FieldMeaning.REGISTRY,
)
_ANY_TITLES_TERMS = frozenset(
    terms("access activity alert attack file incident security service suspicious user")
)
_ACRONYM = re.compile(r"\b[A-Z]{4,}\b")
_LOCAL_TYPES = (IndicatorType.FILE, IndicatorType.PATH, IndicatorType.REGISTRY)


def triage(context: HandlerContext) -> Reply:
    pasted = _pasted_alert(context)
    text = pasted or context.request.parent
    if not text.strip():
        raise UserError("usage", "Mention me in an alert's thread, or paste the alert after `triage`.")
    alert = read_alert(text)
    knowledge, viewer = context.knowledge, context.viewer
    known = knowledge.known_facts.about(alert.indicators, viewer)
    own_id = context.case.id if context.case and context.case.alert.strip() == text.strip() else None
    history = assess_alert(alert, knowledge.history.records, viewer, known=known, own_id=own_id)
    links = find_open_cases(
        alert, knowledge.history.records, knowledge.cases, viewer, known=known, own_id=own_id
    )
    intel = AlertIntel.of(context, alert.indicators)
    profile = _profile(context, alert)

    title = dotted(
        intel.headline or headline(history, links), clip(alert.title, TITLE_CHARACTERS), alert.severity
    )
    blocks: list[Block] = [Title(title), *intel.blocks(), *open_case_blocks(links)]
    blocks += history_blocks(context, history)
    suspects = [report.indicator for report in intel.listed] + [link.indicator for link in links]
    history = history.despite(suspects)
    blocks += _alert_blocks(alert, history)
    blocks += known_blocks(context, alert.indicators)
    blocks += precedent_blocks(context, history)
    if history.assessment is not Assessment.ROUTINE:
        blocks += _response_blocks(profile)
    if viewer.external:
        blocks.append(PUBLIC_ONLY)
    records = [*history.past, *(link.record for link in history.links)]
    cites = record_cites(context, records) | known_cites(context, alert.indicators)
    return Reply(
        blocks,
        [*intel.warnings, *knowledge.search.caveats(), *knowledge.history.caveats(viewer)],
        [*triage_buttons(context, alert, history, pasted), *intel.buttons],
        data=_data(alert, history, profile, intel),
        cites=cites | case_cites(context, [link.case for link in links]),
    )


def _pasted_alert(context: HandlerContext) -> str:
    """The request's own text, unless it only points at the message above."""
    text = context.text
    if _ASKS_HOW.match(text) and "\n" not in text:
        raise NotACommandError  # "triage steps for ransomware"
    if is_empty(text) or (context.request.parent and refers_to_parent(text) and "\n" not in text):
        return ""
    return text


def _profile(context: HandlerContext, alert: Alert) -> IncidentProfile:
    """The alert's techniques and playbooks, by its title or else by what it describes.

    Labels and banners are left out of the search, since any playbook has words such as "alert".
    """
    headline_text = "\n".join([alert.title, *alert.values(FieldMeaning.TECHNIQUE)])
    by_title = _fitting_profile(context, alert, headline_text)
    details = [field.value for field in alert.fields if field.meaning in _DESCRIBES_BEHAVIOUR]
    details += [*alert.prose, *(layer.text for layer in alert.decoded)]
    if not details or (by_title.playbooks and by_title.techniques and not technique_ids("\n".join(details))):
        return by_title
    in_full = _fitting_profile(context, alert, "\n".join([headline_text, *details]))
    return IncidentProfile(by_title.playbooks or in_full.playbooks, in_full.techniques or by_title.techniques)


def _fitting_profile(context: HandlerContext, alert: Alert, text: str) -> IncidentProfile:
    """The text's profile, with only the playbooks that cite its technique or share a word with the title.

    A technique that a matching playbook cites, and that is named for an acronym in the title, beats a guess.
    """
    profile = profile_of(context, text)
    catalog = context.knowledge.attack.catalog()
    acronyms = set(_ACRONYM.findall(alert.title))
    cited = catalog.current_ids([key for playbook in profile.playbooks for key in playbook.techniques])
    named = [
        catalog.techniques[key]
        for key in cited
        if acronyms.intersection(catalog.techniques[key].name.split())
    ]
    if named and not technique_ids(text):
        profile = replace(profile, techniques=named[:1])
    words = set(terms(alert.title)) - _ANY_TITLES_TERMS
    techniques = {parent_of(technique.id) for technique in profile.techniques}
    fitting = [
        playbook
        for playbook in profile.playbooks
        if words.intersection(terms(playbook.title))
        or techniques.intersection(map(parent_of, playbook.techniques))
    ]
    return replace(profile, playbooks=fitting)


def _alert_blocks(alert: Alert, history: AlertHistory) -> list[Block]:
    """Who and what is involved, and what was encoded. A comparison has named the files already."""
    blocks: list[Block] = []
    indicators = list({indicator.value: indicator for indicator in alert.indicators}.values())
    indicators.sort(key=lambda indicator: indicator.kind in _LOCAL_TYPES)
    if history.differences or history.assessment is Assessment.ROUTINE:
        indicators = [indicator for indicator in indicators if indicator.kind not in _LOCAL_TYPES]
    values = [clip(defang_indicator(indicator), VALUE_CHARACTERS) for indicator in indicators[:VALUES_SHOWN]]
    if len(indicators) > VALUES_SHOWN:
        values.append(f"{len(indicators) - VALUES_SHOWN:,} more")
    if values:
        blocks.append(Paragraph(dotted(*values)))
    if alert.decoded:
        decoded = alert.decoded[-1].text
        if all(difference.value != decoded for difference in history.differences):
            blocks.append(Paragraph(f"Decoded: {as_code(clip(decoded, DECODED_CHARACTERS))}"))
    return blocks


def _response_blocks(profile: IncidentProfile) -> list[Block]:
    blocks: list[Block] = [
        technique_item(technique, SourceRole.RELATED) for technique in profile.techniques[:1]
    ]
    if plan := profile.first_steps():
        return [*steps_blocks("", plan, STEPS_SHOWN), *blocks]
    return [SmallPrint("No playbook clearly fits this alert."), *blocks]


def _data(alert: Alert, history: AlertHistory, profile: IncidentProfile, intel: AlertIntel) -> TriageData:
    differences = [item.value or f"no {item.usual[0]}" for item in history.differences]
    return {
        "alert": {"title": alert.title, "product": alert.product, "severity": alert.severity},
        "indicators": [{"type": found.kind, "value": found.value} for found in alert.indicators],
        "decoded": [{"encoding": layer.encoding, "text": layer.text} for layer in alert.decoded],
        "techniques": [technique.id for technique in profile.techniques],
        "steps": steps_data(profile.first_steps()),
        "history": {
            "assessment": history.assessment,
            "total": len(history.past),
            "verdicts": {verdict.value: history.verdicts[verdict] for verdict in Verdict},
            "differences": differences,
            "closest": history.closest.id if history.closest else None,
        },
        "intel": results_data(intel.listed),
    }
