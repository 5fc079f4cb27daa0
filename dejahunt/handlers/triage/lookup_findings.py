"""What `lookup` and `triage` share: how far a look-up may go from here, and how its findings read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dejahunt.handlers.core.blocks import Block, SmallPrint, bullets, dotted
from dejahunt.handlers.core.context import HandlerContext
from dejahunt.handlers.core.data.triage import LookupResultData
from dejahunt.handlers.core.messages import Button
from dejahunt.handlers.core.secrecy import is_red
from dejahunt.knowledge.cases import Tlp
from dejahunt.knowledge.common import Caveat, Visibility, clip, pluralize
from dejahunt.knowledge.history.model import ARTIFACT_TYPES
from dejahunt.knowledge.indicators import (
    Indicator,
    IndicatorType,
    defang_all,
    defang_indicator,
    mask_secrets,
    printable,
)
from dejahunt.knowledge.intel.feeds import LookupVerdict
from dejahunt.knowledge.lookup import (
    LookupFinding,
    LookupOutcome,
    LookupReport,
    LookupScope,
    is_internal_address,
)

VALUE_CHARACTERS = 100
MAX_ALERT_VALUES = 200
MAX_ASKED_PER_ALERT = 10  # of an alert's values, MISP is asked about this many
LISTED_SHOWN = 3
MAX_BUTTON_CHARACTERS = 1000
LOCAL_TYPES = (IndicatorType.HOST, IndicatorType.USER, *ARTIFACT_TYPES)  # no feed or service knows these


def lookup_scope(context: HandlerContext) -> LookupScope:
    scope = LookupScope(context.viewer)
    if context.unseen:
        return replace(scope, no_remote="only a person's own request reaches a service", shows_red=False)
    if is_red(context):
        return replace(scope, no_public="this is TLP:RED")
    return scope


def shown_value(indicator: Indicator) -> str:
    return clip(defang_indicator(indicator), VALUE_CHARACTERS)


def finding_line(finding: LookupFinding) -> str:
    """Others wrote the summary, so nothing in it may be clickable."""
    marking = finding.tlp.label if finding.tlp and finding.tlp is not Tlp.CLEAR else ""
    return f"{finding.source_name}: {dotted(defang_all(_plain(finding.summary)), marking)}"


def _plain(text: str) -> str:
    return mask_secrets(printable(text))


def failure_warnings(context: HandlerContext, reports: Sequence[LookupReport]) -> list[Caveat]:
    """The services that did not answer, and the feeds that are out of date."""
    failures = [finding for report in reports for finding in report.with_outcome(LookupOutcome.FAILED)]
    messages = dict.fromkeys(f"No answer from {each.source_name}. {each.summary}" for each in failures)
    warnings = [Caveat("lookup_failed", message) for message in messages]
    if context.viewer.may_see_history(Visibility.TEAM):
        warnings += context.knowledge.feed_sync.caveats()
    return warnings


def results_data(reports: Sequence[LookupReport]) -> list[LookupResultData]:
    lead_ins = {LookupOutcome.NOT_ASKED: "not asked: ", LookupOutcome.FAILED: "no answer: "}
    return [
        {
            "value": report.indicator.value,
            "source": finding.source,
            "verdict": finding.verdict.value,
            "summary": lead_ins.get(finding.outcome, "") + _plain(finding.summary),
        }
        for report in reports
        for finding in report.findings
    ]


@dataclass(frozen=True)
class AlertIntel:
    """What the feeds, MISP and the cache say of an alert's values. Triage asks no public service."""

    listed: list[LookupReport]  # only the values that some source accuses, with only those findings
    warnings: list[Caveat]
    buttons: list[Button]

    @classmethod
    def of(cls, context: HandlerContext, indicators: Sequence[Indicator]) -> "AlertIntel":
        lookups = context.knowledge.lookups
        scope = replace(lookup_scope(context), no_public="triage asks no public service")
        values = [value for value in indicators if value.kind not in LOCAL_TYPES][:MAX_ALERT_VALUES]
        reports = lookups.look_up(values[:MAX_ASKED_PER_ALERT], scope)
        reports += lookups.look_up(values[MAX_ASKED_PER_ALERT:], replace(scope, no_remote="too many values"))
        listed = [
            replace(report, findings=[finding for finding in report.findings if finding.verdict.is_adverse])
            for report in sorted(reports, key=lambda report: report.verdict.rank)
            if report.verdict.is_adverse
        ]
        unsettled = [report for report in reports if not report.verdict.is_adverse]
        unasked = " ".join(
            report.indicator.value
            for report in unsettled[:MAX_ASKED_PER_ALERT]
            if report.with_outcome(LookupOutcome.NOT_ASKED) and not is_internal_address(report.indicator)
        )
        buttons = []
        if 0 < len(unasked) <= MAX_BUTTON_CHARACTERS and not is_red(context):
            buttons.append(Button("Look up", f"lookup {unasked}"))
        return cls(listed, failure_warnings(context, reports) if reports else [], buttons)

    @property
    def headline(self) -> str:
        if not self.listed:
            return ""
        is_malicious = self.listed[0].verdict is LookupVerdict.MALICIOUS
        return "Has a known malicious value" if is_malicious else "Has a suspicious value"

    def blocks(self) -> list[Block]:
        lines = [
            f"{shown_value(report.indicator)} · {finding_line(report.with_outcome(LookupOutcome.FOUND)[0])}"
            for report in self.listed[:LISTED_SHOWN]
        ]
        blocks: list[Block] = [bullets(*lines)] if lines else []
        if len(self.listed) > LISTED_SHOWN:
            others = pluralize(len(self.listed) - LISTED_SHOWN, "more listed value")
            blocks.append(SmallPrint(f"And {others}. `lookup` shows them."))
        return blocks
