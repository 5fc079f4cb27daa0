"""The buttons under a hunt, each of which types the request again with one thing changed."""

from collections.abc import Iterator

from dejahunt.handlers.call import Call
from dejahunt.handlers.case.guard import case_guard
from dejahunt.handlers.messages import Button
from dejahunt.knowledge.hunting.assembly import Hunt
from dejahunt.knowledge.hunting.brief import Brief
from dejahunt.knowledge.hunting.intent.model import SCOPES, Intent, Sort, Value
from dejahunt.knowledge.hunting.plan import Between
from dejahunt.knowledge.hunting.platforms import Platform

MORE_CONCEPTS = 3
_LABELLED = (*SCOPES, Sort.PORT, Sort.PROCESS, Sort.PARENT, Sort.FOLDER, Sort.FILE, Sort.DOMAIN, Sort.TEXT)


def hunt_buttons(call: Call, brief: Brief, found: Hunt, platforms: tuple[Platform, ...]) -> Iterator[Button]:
    guard = case_guard(call.case) if call.case and brief.origin == "this case" else None
    if len(found.leads) > 1:
        concepts = [group.concept for lead in found.leads[1:] for group in lead.groups if group.concept]
        for concept in concepts[:MORE_CONCEPTS]:
            text = f"hunt {concept.words[0]}{_narrowed_as(brief.intent)}"
            yield Button(concept.title, text + as_options(call.options))
    for platform in Platform:
        if platform not in platforms or platforms[1:]:
            text = f"hunt {call.text}".rstrip() + as_options({**call.options, "on": platform})
            yield Button(platform.display_name, text, guard)


def _narrowed_as(intent: Intent) -> str:
    """The request's scope, exclusions and times, in words that read back as the same."""
    said = [_typed(value) for value in intent.scope] + [
        f"except {_typed(value)}" for value in intent.excluded
    ]
    if isinstance(window := intent.window, Between):
        said.append(f"from {window.start:%Y-%m-%dT%H:%M} to {window.end:%Y-%m-%dT%H:%M}")
    elif window:
        said.append(f"last {window.span.total_seconds() / 60:.0f}m")
    return "".join(f"; {part}" for part in said)


def _typed(value: Value) -> str:
    return f"{value.sort}:`{value.text}`" if value.sort in _LABELLED else value.text


def as_options(options: dict[str, str]) -> str:
    return "".join(
        f' {key}:"{value}"' if " " in value else f" {key}:{value}" for key, value in options.items()
    )
