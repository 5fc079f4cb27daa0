"""The team's past cases and imported incidents: storing them, and finding those like a new one."""

from dejahunt.knowledge.history.importer import IMPORT_LOCK, IncidentImporter
from dejahunt.knowledge.history.indicator_match import COMMON_INDICATOR_COUNT
from dejahunt.knowledge.history.ingestor import IncidentIngestor
from dejahunt.knowledge.history.model import (
    CASE_ORIGIN,
    SAMPLE_DATA_CAVEAT,
    SAMPLE_ORIGIN,
    HistoryRecord,
    case_record,
    incident_record,
    indicator_key,
    indicator_keys,
)
from dejahunt.knowledge.history.query import HistoryQuery
from dejahunt.knowledge.history.ranking import RecordMatch
from dejahunt.knowledge.history.service import IncidentHistory, SimilarIncidents
from dejahunt.knowledge.history.store import RecordCounts, RecordStore
from dejahunt.knowledge.history.tally import HistoryTally, RuleTally, rule_title
from dejahunt.knowledge.history.text_match import MAX_POSTINGS

__all__ = [
    "CASE_ORIGIN",
    "COMMON_INDICATOR_COUNT",
    "IMPORT_LOCK",
    "MAX_POSTINGS",
    "SAMPLE_DATA_CAVEAT",
    "SAMPLE_ORIGIN",
    "HistoryQuery",
    "HistoryRecord",
    "HistoryTally",
    "IncidentHistory",
    "IncidentImporter",
    "IncidentIngestor",
    "RecordCounts",
    "RecordMatch",
    "RecordStore",
    "RuleTally",
    "SimilarIncidents",
    "case_record",
    "incident_record",
    "indicator_key",
    "indicator_keys",
    "rule_title",
]
