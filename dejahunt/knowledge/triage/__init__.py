"""How the team's history bears on an alert: its rule's past verdicts, and how it differs from them."""

from dejahunt.knowledge.triage.assessment import AlertHistory, Assessment, assess_alert, gives_a_cause
from dejahunt.knowledge.triage.open_cases import OpenCaseLink, find_open_cases
from dejahunt.knowledge.triage.pattern import AlertDifference
from dejahunt.knowledge.triage.true_positives import TruePositiveLink
from dejahunt.knowledge.triage.variation import MIN_CLOSURES

__all__ = [
    "MIN_CLOSURES",
    "AlertDifference",
    "AlertHistory",
    "Assessment",
    "OpenCaseLink",
    "TruePositiveLink",
    "assess_alert",
    "find_open_cases",
    "gives_a_cause",
]
