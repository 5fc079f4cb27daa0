"""The steps that were last shown for a case, so that `done 2` means the second of those."""

from dataclasses import asdict, dataclass

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select

from dejahunt.knowledge.cases.model import Case
from dejahunt.knowledge.common import Visibility
from dejahunt.knowledge.store import Database
from dejahunt.knowledge.store.tables import cases, offers


@dataclass(frozen=True)
class ShownStep:
    """A step as a timeline keeps it, with its text and who may read that."""

    id: str
    text: str
    source: str
    reach: Visibility


class LastShownSteps:
    """The numbered steps that were last shown to each person, and in each thread."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def remember(
        self, case: Case, steps: list[ShownStep], person: str, thread: str | None, *, in_private: bool
    ) -> None:
        readers = [person]
        if thread:
            readers.append(_in_thread(person, thread))
        if thread and not in_private:
            readers.append(_in_thread("", thread))
        row = {"case_id": case.id, "stage": case.stage_id or "", "tasks": [asdict(step) for step in steps]}
        with self._database.write(durable=False) as connection:
            connection.execute(
                delete(offers).where(offers.c.case_id == case.id, offers.c.reader.in_(readers))
            )
            still_exists = connection.scalar(select(cases.c.id).where(cases.c.id == case.id))
            if still_exists:  # it may just have been erased with `forget`
                connection.execute(insert(offers), [row | {"reader": reader} for reader in readers])

    def clear(self, case: Case) -> None:
        with self._database.write() as connection:
            connection.execute(delete(offers).where(offers.c.case_id == case.id))

    def last(self, case: Case, person: str, thread: str | None) -> list[ShownStep]:
        """The person's own list in this thread, or else the thread's, or else their own from elsewhere.

        There is none if the case has changed stage since.
        """
        readers = [_in_thread(person, thread), _in_thread("", thread), person] if thread else [person]
        query = select(offers.c.reader, offers.c.tasks).where(
            offers.c.case_id == case.id, offers.c.stage == (case.stage_id or ""), offers.c.reader.in_(readers)
        )
        with self._database.read() as connection:
            lists = dict(connection.execute(query).all())
        steps: object = next((lists[reader] for reader in readers if reader in lists), [])
        return TypeAdapter(list[ShownStep]).validate_python(steps)


def _in_thread(person: str, thread: str) -> str:
    return f"{person} in {thread}"
