"""Reading an export of any size as a stream of incidents."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import NOT_TEXT, unreadable
from dejahunt.knowledge.incidents.convert import Converter
from dejahunt.knowledge.incidents.model import Incident, Skipped
from dejahunt.knowledge.incidents.objects import json_lines_rows, json_rows
from dejahunt.knowledge.incidents.sources import Row
from dejahunt.knowledge.incidents.survey import Survey, survey
from dejahunt.knowledge.incidents.tables import csv_rows
from dejahunt.knowledge.incidents.workbooks import workbook_rows

ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")


def read_incidents(
    path: Path, *, mapping: Mapping[str, str] = {}, day_first: bool | None = None
) -> Iterator[Incident | Skipped]:
    """Each incident once, in the file's order, and each row that is left out.

    The call itself reads the whole file, and raises UserError for whatever concerns all of it.
    The iterator then reads it again.
    """
    converter = Converter(mapping)
    surveyed = survey(_rows(path, converter), converter, day_first)
    return _incidents(_rows(path, converter), converter, surveyed)


def _incidents(
    rows: Iterator[Row | Skipped], converter: Converter, surveyed: Survey
) -> Iterator[Incident | Skipped]:
    seen: dict[tuple[str, str], str] = {}
    for row in rows:
        if isinstance(row, Skipped):
            yield row
            continue
        draft = converter.draft(row.record)
        if latest := surveyed.superseded.get(row.where):
            if draft.origin != "sentinel":  # whose log has a row for every change to an incident
                fix = "If they differ, give each its own ID, or name another column with `--map id=COLUMN`."
                yield Skipped(row.where, f"{latest} has the same ID and is taken as the newer. {fix}")
            continue
        try:
            incident = draft.finish(surveyed.day_first)
        except UserError as error:
            yield Skipped(row.where, error.message)
            continue
        if row.restricted:
            incident = replace(incident, restricted=True)
        first = seen.setdefault((incident.origin, incident.source_id), row.where)
        yield incident if first == row.where else Skipped(row.where, f"it repeats {first}. Remove one.")


def _rows(path: Path, converter: Converter) -> Iterator[Row | Skipped]:
    try:
        match path.suffix.lower():
            case ".csv" | ".tsv":
                yield from csv_rows(path, converter.recognise)
            case ".xlsx":
                yield from workbook_rows(path, converter.recognise)
            case ".json":
                yield from json_rows(path)
            case ".jsonl" | ".ndjson":
                yield from json_lines_rows(path)
            case _:
                raise UserError("unknown_format", f"its format is unknown. Save it as {', '.join(ENDINGS)}.")
    except OSError as error:
        raise unreadable(error) from error
    except UnicodeError as error:
        raise UserError("not_text", NOT_TEXT) from error
