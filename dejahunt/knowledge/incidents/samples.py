"""Built-in incidents, so that there is something to find before a team has a history."""

from dataclasses import replace
from functools import cache

import yaml

from dejahunt.knowledge.common import CONTENT_DIR, read_text
from dejahunt.knowledge.incidents.model import Incident
from dejahunt.knowledge.incidents.vendors import generic


@cache
def sample_incidents() -> tuple[Incident, ...]:
    records = yaml.load(read_text(CONTENT_DIR / "sample-incidents.yml"), Loader=yaml.BaseLoader)
    drafts = [replace(generic.convert(record), origin="sample") for record in records]
    return tuple(draft.to_incident() for draft in drafts)
