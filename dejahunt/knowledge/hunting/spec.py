"""Makes a HuntSpec from a request's text, from the alert above it or from the case."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from dejahunt.knowledge.alerts import (
    Alert,
    FieldMeaning,
    decode,
    indicators_in_layers,
    read_alert,
    with_decoded,
)
from dejahunt.knowledge.attack import Technique, technique_ids
from dejahunt.knowledge.cases import Case
from dejahunt.knowledge.common import Caveat, Viewer
from dejahunt.knowledge.guidance import is_stage_inferred, pins_at
from dejahunt.knowledge.hunting.catalogue import ConceptCatalogue
from dejahunt.knowledge.hunting.cloud import add_described, cloud_spec
from dejahunt.knowledge.hunting.intent import (
    SCOPE_TYPES,
    TOPIC_TYPES,
    HuntIntent,
    HuntValue,
    ValueType,
    alert_date,
    artifacts_in,
    find_products,
    is_ubiquitous,
    parse_intent,
    products_in_evidence,
    unsearched_product_in,
)
from dejahunt.knowledge.hunting.matching import concepts_named, words_outside
from dejahunt.knowledge.hunting.model import CASE_ORIGIN, HuntSpec
from dejahunt.knowledge.hunting.topics import HuntTopics
from dejahunt.knowledge.indicators import Indicator, without_indicators
from dejahunt.knowledge.playbooks import VisiblePlaybooks
from dejahunt.knowledge.queries import EventType, LogProduct
from dejahunt.knowledge.scenarios import ScenarioStore
from dejahunt.knowledge.search import SearchService

_ENDPOINT_TYPES = (ValueType.PROCESS, ValueType.PARENT, ValueType.FOLDER, ValueType.HASH, ValueType.REGISTRY)
# The fields of an alert that say what happened, and not where, when or who noticed.
_TELLING_FIELDS = (
    FieldMeaning.DESCRIPTION,
    FieldMeaning.TECHNIQUE,
    FieldMeaning.COMMAND,
    FieldMeaning.PROCESS,
    FieldMeaning.PARENT,
    FieldMeaning.REGISTRY,
    FieldMeaning.OTHER,
)
_PIVOT_TYPES = (ValueType.ADDRESS, ValueType.NETWORK, ValueType.USER)
_SESSION_FIELD = re.compile(r"(?i)session[ _.]?id$")
_SESSION_ID = re.compile(r"[\w-]{16,100}")  # a Windows session's is a small number
_LOGON = re.compile(r"(?i)log-?[oi]ns?|sign-?ins?")
_CLICK = re.compile(r"(?i)click(?:s|ed|ing)?|links?")


@dataclass(frozen=True)
class ProductEvidence:
    """The cloud products that a case or an alert is about."""

    products: tuple[LogProduct, ...] = ()
    involves_endpoints: bool = False

    @classmethod
    def of(cls, text: str, indicators: Iterable[Indicator], catalogue: ConceptCatalogue) -> "ProductEvidence":
        values = [HuntValue.from_indicator(indicator) for indicator in indicators]
        keys = [value.text for value in values if value.type is ValueType.CLOUD_KEY]
        products = products_in_evidence(" ".join([*keys, text]), catalogue.product_by_action)
        return cls(products, any(value.type in (*_ENDPOINT_TYPES, ValueType.HOST) for value in values))

    @property
    def is_cloud_only(self) -> bool:
        """Whether concepts for endpoints, and those for Microsoft's cloud, are beside the point."""
        return not self.involves_endpoints and not all(each.is_searched_by_default for each in self.products)


def spec_from_text(
    text: str, catalogue: ConceptCatalogue, search: SearchService, now: datetime, evidence: ProductEvidence
) -> HuntSpec:
    """The request's own words choose the logs. Where they do not, the case or alert around it may."""
    mentions = find_products(text, catalogue.product_by_action)
    if mentions.unsearched:
        return HuntSpec(HuntIntent(), HuntTopics(catalogue), unsearched_product=mentions.unsearched)
    if LogProduct.ENDPOINT in mentions.products:
        spec = _general_spec(mentions.rest, catalogue, search, now)
        events = spec.events or tuple(event for product in mentions.products for event in product.events)
        return replace(spec, products=mentions.products, events=events)
    if mentions.products:
        spec = cloud_spec(mentions, catalogue, search, now)
        if mentions.is_explicit or not _is_about_endpoints(text, spec, catalogue):
            return spec
    spec = _general_spec(text, catalogue, search, now)
    is_described = spec.topics.guessed or not (spec.topics or spec.intent.sought)
    if is_described and (name := unsearched_product_in(text)):
        return replace(spec, unsearched_product=name)
    if evidence.is_cloud_only and (spec.topics or spec.intent.unused):
        in_case = cloud_spec(replace(mentions, products=evidence.products), catalogue, search, now)
        concepts = in_case.topics.concepts.values()
        if concepts and (is_described or not in_case.topics.guessed or concepts_named(text, concepts)):
            return in_case
    if not mentions.products and (products := _products_with_topic(spec, catalogue)):
        return cloud_spec(replace(mentions, products=products), catalogue, search, now)
    if evidence.is_cloud_only and not spec.topics:  # so that the evidence's techniques get its concepts
        spec = replace(
            spec, topics=HuntTopics(catalogue.within(evidence.products), caveats=spec.topics.caveats)
        )
    related = (*spec.related_products, *mentions.products, *evidence.products)
    return replace(spec, related_products=tuple(dict.fromkeys(related)))


def intent_from_text(
    text: str, catalogue: ConceptCatalogue, search: SearchService, now: datetime
) -> HuntIntent:
    """Only the request's values, scope and time, which need no search unless it names a product."""
    mentions = find_products(text, catalogue.product_by_action)
    if mentions.products or mentions.unsearched:
        return spec_from_text(text, catalogue, search, now, ProductEvidence()).intent
    return _with_decoded_values(parse_intent(text, catalogue.vocabulary, now), text)


def _is_about_endpoints(text: str, spec: HuntSpec, catalogue: ConceptCatalogue) -> bool:
    """As "rclone to s3" is, although it mentions a cloud service."""
    first_word = next(iter(text.split()), "")
    has_artifact = any(value.type in _ENDPOINT_TYPES for value in spec.intent.sought + spec.intent.required)
    is_program = catalogue.vocabulary.program(first_word) is not None
    is_cloud_word = not words_outside([first_word], spec.topics.concepts.values())  # as SSH may be
    return has_artifact or (is_program and not is_cloud_word)


def other_products(spec: HuntSpec, catalogue: ConceptCatalogue) -> list[LogProduct]:
    """For a request that chose no product, those that could show its values or have concepts for it."""
    if spec.products:
        return []
    topics = spec.topics
    values = spec.intent.sought if topics else spec.intent.sought + spec.intent.scope
    if any(value.type in _PIVOT_TYPES for value in values) or (topics.guessed and not spec.origin):
        return list(LogProduct)
    products = set(spec.related_products)
    for concept in catalogue.concepts.values():
        if not topics.threat and not topics.techniques.keys().isdisjoint(catalogue.techniques_of(concept)):
            products.update(concept.products)
    return [product for product in LogProduct if product in products and not product.is_searched_by_default]


def _products_with_topic(spec: HuntSpec, catalogue: ConceptCatalogue) -> tuple[LogProduct, ...]:
    """The cloud products with a concept for a request that none of the general concepts covers."""
    topics, intent = spec.topics, spec.intent
    if topics.threat or (topics.concepts and not topics.guessed):
        return ()
    concepts = []
    if not intent.sought:
        concepts = concepts_named(topics.guessed_from or " ".join(intent.unused), catalogue.concepts.values())
    if not concepts and not topics.concepts:
        concepts = [concept for each in topics.techniques for concept in catalogue.for_technique(each)]
        if any(_runs_on_endpoints(technique) for technique in topics.techniques.values()):
            return ()
    products = [product for concept in concepts for product in concept.products]
    if any(product.is_searched_by_default for product in products):
        return ()
    return tuple(dict.fromkeys(products))


def _runs_on_endpoints(technique: Technique) -> bool:
    return not {"Windows", "Linux", "macOS"}.isdisjoint(technique.platforms)


def _general_spec(text: str, catalogue: ConceptCatalogue, search: SearchService, now: datetime) -> HuntSpec:
    """Words that the parser did not use may name a tactic, a technique or a threat, or describe one."""
    intent = parse_intent(text, catalogue.vocabulary, now)
    intent = _with_decoded_values(intent, text)
    topics = HuntTopics(catalogue.general)
    topics.add_values(intent.sought)
    spec = _with_kind_of_event(HuntSpec(intent, topics))
    intent = spec.intent
    unused = " ".join(intent.unused)
    found = topics.add_by_name(unused)
    if not found and topics.add_threat_in(_topic_words(text, intent)):
        found = True
    if not found and not topics and len(intent.unused) > 1:  # one stray word is too little to go by
        parsed_anything = (
            intent.sought or intent.scope or intent.excluded or intent.window or intent.platforms
        )
        description = unused if parsed_anything else without_indicators(text)
        alert = read_alert(text)
        if alert.product:
            description = _what_happened(alert)
        found = topics.add_by_meaning(description, search)
    if found:
        intent = replace(intent, unused=())
    return replace(spec, intent=intent)


def _topic_words(text: str, intent: HuntIntent) -> str:
    """The text without its values and exclusions, so that `mimikatz.exe` stays a hunt for that program."""
    values = [value for value in (*intent.sought, *intent.required) if value.type not in TOPIC_TYPES]
    if any(value.type is ValueType.CONCEPT for value in intent.excluded) or (values and not intent.unused):
        return ""
    for value in (*values, *intent.scope, *intent.excluded):
        text = text.lower().replace(value.text.lower().removesuffix(".exe"), " ")
    return text


def _with_kind_of_event(spec: HuntSpec) -> HuntSpec:
    """ "RDP logons" are logons and nothing else, and "who clicked" brings in the log of clicks."""
    intent = spec.intent
    types = {value.type for value in intent.sought + intent.scope}
    other_words = tuple(word for word in intent.unused if not _CLICK.fullmatch(word))
    if other_words != intent.unused and not types.isdisjoint((ValueType.URL, ValueType.DOMAIN)):
        return replace(spec, intent=replace(intent, unused=other_words), related_products=(LogProduct.M365,))
    other_words = tuple(word for word in intent.unused if not _LOGON.fullmatch(word))
    logons = (EventType.LOGON, EventType.SIGN_IN)
    if spec.topics:
        fits = any(concept.within(logons) for concept in spec.topics.concepts.values())
    else:
        fits = (
            not other_words and bool(types) and types <= {*SCOPE_TYPES, ValueType.ADDRESS, ValueType.NETWORK}
        )
    if other_words != intent.unused and fits:
        return replace(spec, intent=replace(intent, unused=other_words), events=logons)
    return spec


def _with_decoded_values(intent: HuntIntent, text: str) -> HuntIntent:
    """A pasted command is hunted by the indicators that it hides. Its program and flags are no request."""
    hidden = [HuntValue.from_indicator(indicator) for indicator in indicators_in_layers(decode(text))]
    hidden = [value for value in hidden if value.type not in SCOPE_TYPES and value not in intent.excluded]
    if all(value in (*intent.sought, *intent.required) for value in hidden):
        return intent
    typed = [value for value in intent.sought if value.family in (ValueType.ADDRESS, ValueType.HASH)]
    return replace(intent, sought=tuple(dict.fromkeys(typed + hidden)), required=(), unused=())


def spec_from_alert(
    typed: HuntSpec, text: str, indicators: Iterable[Indicator], search: SearchService, origin: str
) -> HuntSpec:
    """The alert's techniques are added to `typed.topics` in place."""
    alert = read_alert(text)
    text = with_decoded(text)
    topics = typed.topics
    for technique_id in technique_ids(text):
        topics.add_technique(technique_id)
    if not topics and topics.catalogue.is_cloud:
        add_described(topics, _what_happened(alert), search)
    elif not topics and not topics.add_threat_in(alert.title):
        topics.add_by_meaning(_what_happened(alert), search)
    artifacts = artifacts_in(text) + _sessions_in(alert)
    written = {artifact.text.lower() for artifact in artifacts}
    others = [HuntValue.from_indicator(each) for each in indicators if each.value.lower() not in written]
    values = []
    skipped = []
    for value in others + artifacts:
        if is_ubiquitous(value):
            skipped.append(f"`{value.text}`")
        else:
            values.append(value)
    spec = _with_values(typed, values, origin)
    intent = spec.intent
    if skipped:
        caveat = Caveat(
            "unused", f"Not searched for, as nearly every machine has them: {', '.join(skipped)}."
        )
        intent = replace(intent, caveats=(*intent.caveats, caveat))
    return replace(spec, intent=intent, alert_date=alert_date(text))


def _what_happened(alert: Alert) -> str:
    """Without its banner: "Microsoft Defender alert" reads like an attack on security tools."""
    details = [field.value for field in alert.fields if field.meaning in _TELLING_FIELDS]
    return "\n".join([alert.title, *alert.prose, *details, *(layer.text for layer in alert.decoded)])


def _sessions_in(alert: Alert) -> list[HuntValue]:
    return [
        HuntValue(ValueType.SESSION, field.value)
        for field in alert.fields
        if _SESSION_FIELD.search(field.label) and _SESSION_ID.fullmatch(field.value)
    ]


def spec_from_case(
    typed: HuntSpec,
    case: Case,
    scenarios: ScenarioStore,
    playbooks: VisiblePlaybooks,
    search: SearchService,
    viewer: Viewer,
) -> HuntSpec:
    """The case's own techniques are hunted until a stage that pins some is chosen.

    They are added to `typed.topics` in place.
    """
    position = scenarios.position(case.scenario_id, case.stage_id, viewer)
    pinned = pins_at(position, playbooks, typed.topics.catalogue.attack).mitre_techniques
    techniques = pinned if position.stage_was_chosen and pinned else case.techniques
    catalogue = typed.topics.catalogue
    alert = read_alert(case.alert)
    description = f"{case.name}\n{_what_happened(alert)}"
    if catalogue.is_cloud:  # a stage's techniques are mostly those of endpoints
        add_described(typed.topics, description, search)
        techniques = tuple(filter(catalogue.for_technique, techniques))
    elif techniques and is_stage_inferred(position, case):  # Impact pins ransomware, even for a miner
        has_its_own = case.techniques or typed.topics.add_by_meaning(description, search)
        techniques = case.techniques if has_its_own else techniques
    for technique_id in techniques:
        typed.topics.add_technique(technique_id)
    values = [HuntValue.from_indicator(indicator) for indicator in case.indicators]
    return _with_values(typed, values + _sessions_in(alert), CASE_ORIGIN)


def _with_values(typed: HuntSpec, found: list[HuntValue], origin: str) -> HuntSpec:
    """The point is to find other machines, so known hosts and users are sought only when nothing else is."""
    values = [value for value in found if value not in typed.intent.excluded]
    involved = tuple(value for value in values if value.type in SCOPE_TYPES)
    sought = tuple(value for value in values if value.type not in SCOPE_TYPES)
    accounts: tuple[HuntValue, ...] = ()
    if typed.topics.catalogue.is_cloud:  # there, what the account did is the question
        accounts = tuple(value for value in involved if value.type is ValueType.USER)
        involved = tuple(value for value in involved if value not in accounts)
        names = {account.text for account in accounts}
        sought = tuple(value for value in sought if value.text not in names)
    elif not typed.topics and all(value.type is ValueType.CVE for value in sought):
        sought += involved
        involved = ()
    intent = replace(typed.intent, sought=sought)
    return replace(typed, intent=intent, origin=origin, involved=involved, accounts=accounts)
