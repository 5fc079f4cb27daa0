"""A Sigma rule, ready to hunt with."""

from dataclasses import dataclass

from dejahunt.knowledge.hunting.plan import Plan

SIGMAHQ = "https://github.com/SigmaHQ/"


@dataclass(frozen=True)
class HuntRule:
    id: str  # its own, or else its file's name
    title: str
    author: str  # the rules' licence wants this and the link wherever a query is shown
    link: str | None  # known only for a file that lies where SigmaHQ keeps it
    file: str  # the name alone
    techniques: tuple[str, ...]  # as tagged, so possibly from another release of ATT&CK
    level: str
    status: str
    product: str  # such as windows
    category: str  # such as process_creation
    plan: Plan | None  # with the default window: change it with `dataclasses.replace`, which keeps its notes
    reason: str | None = None  # a sentence on why there is no plan


class NoPlanError(Exception):
    """A valid rule that cannot become a plan. The message completes `It …`."""
