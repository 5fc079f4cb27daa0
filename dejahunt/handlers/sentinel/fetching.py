"""Incidents as the workspace has them now, with what their stored copies add."""

from dataclasses import dataclass, fields, replace

from dejahunt.handlers.call import Call
from dejahunt.handlers.sentinel.asking import workspace
from dejahunt.handlers.sentinel.wording import partial
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.incidents.model import Incident
from dejahunt.knowledge.memory.intake import Intake
from dejahunt.knowledge.memory.model import Record, incident_record
from dejahunt.knowledge.progress import unreported
from dejahunt.knowledge.sentinel.model import Found, LiveIncident, Scope
from dejahunt.knowledge.sentinel.workspace import NOT_SET_UP


@dataclass(frozen=True)
class Fetched:
    live: LiveIncident
    warnings: list[Caveat]


def fetch_list(call: Call, scope: Scope, limit: int) -> Found[LiveIncident]:
    """The REST API's list has no comments, so only the stored copy knows of a TLP:RED in one."""
    intake = Intake(call.knowledge, unreported)

    def is_restricted(live: LiveIncident) -> bool:
        copy = call.knowledge.memory.records.stored(intake.identified(incident_record(live.incident)).id)
        return copy is not None and not copy.is_shared

    return workspace(call).incidents(scope, limit, is_restricted)


def fetch(call: Call, number: int) -> Fetched:
    """Live if the workspace answers, or else as it was last brought in."""
    sentinel = workspace(call)
    try:
        live = sentinel.incident(number)
    except UserError as error:
        copy = _stored(call, number)
        if copy is None:
            raise
        cause = "Sentinel is not connected." if error.code == NOT_SET_UP else error.message
        stale = "This is the stored copy, which has no alerts and may be out of date."
        return Fetched(LiveIncident(_as_incident(copy)), [Caveat("degraded", f"{stale} {cause}")])
    if live is None:
        raise UserError("not_found", f"I found no incident {number}. `incidents` lists the latest.")
    return Fetched(live, partial(live.partial))


def _stored(call: Call, number: int) -> Record | None:
    origin = call.knowledge.sentinel.origin
    named = call.knowledge.memory.records.named(str(number), call.viewer)
    copies = [record for record in named if record.origin == origin and record.is_shared]
    return copies[-1] if copies else None


def _as_incident(record: Record) -> Incident:
    same = {
        field.name: getattr(record, field.name) for field in fields(Incident) if hasattr(record, field.name)
    }
    return replace(Incident(**same), techniques=() if record.inferred else record.techniques)
