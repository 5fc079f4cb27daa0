"""`help`."""

from dejahunt.handlers.blocks import Aside, Block, Heading, Paragraph, Strong, bullets
from dejahunt.handlers.call import Call
from dejahunt.handlers.grammar import Effect, NotACommandError, Verb
from dejahunt.handlers.messages import Button, Reply
from dejahunt.handlers.verbs import IN_A_DRILL, JOBS, VERBS
from dejahunt.knowledge.errors import UserError, did_you_mean

EXAMPLES = (
    "lsass was dumped on a workstation",
    "have we seen 203.0.113.47 before?",
    "hunt RDP in last 3 days",
)

DRILL_EXAMPLES = ("answer YOUR ANSWER", "hint", "how do I read this log?")


def explain(call: Call) -> Reply:
    topic = call.text.lower().rstrip("?")
    if topic in ("", "me"):
        return _overview(_jobs(call), DRILL_EXAMPLES if call.run else EXAMPLES)
    if topic == "all":
        return _every_verb(_jobs(call))
    if " " in topic:
        raise NotACommandError  # "help me with this alert"
    if topic not in VERBS:
        advice = did_you_mean(topic, VERBS) or " `help` lists them all."
        raise UserError("not_found", f"I have no such verb.{advice}")
    return _one_verb(VERBS[topic])


def _jobs(call: Call) -> dict[str, list[Verb]]:
    """Those whose verbs work here."""
    usable = {job: [v for v in verbs if v.name in IN_A_DRILL or not call.run] for job, verbs in JOBS.items()}
    return {job: verbs for job, verbs in usable.items() if verbs}


def _overview(jobs: dict[str, list[Verb]], examples: tuple[str, ...]) -> Reply:
    rows = ((Strong(f"{job}:"), " ", " ".join(f"`{verb.name}`" for verb in jobs[job])) for job in jobs)
    blocks: list[Block] = [
        Paragraph("Ask in plain words, or mention me under an alert and I read it. For example:"),
        bullets(*(f"`{example}`" for example in examples)),
        Paragraph("Or begin with a verb. `help VERB` explains one."),
        bullets(*rows),
    ]
    return Reply(blocks, buttons=[Button("Explain them all", "help all")])


def _every_verb(jobs: dict[str, list[Verb]]) -> Reply:
    blocks: list[Block] = []
    for job, verbs in jobs.items():
        blocks += [Heading(job), bullets(*(f"`{verb.usage}` {verb.summary}" for verb in verbs))]
    return Reply(blocks)


def _one_verb(verb: Verb) -> Reply:
    blocks: list[Block] = [Paragraph(f"{verb.summary}.")]
    example = [f"Example: `{verb.example}`"] if verb.example != verb.usage else []
    blocks.append(bullets(f"Usage: `{verb.usage}`", *example))
    if verb.options:
        blocks.append(Aside("Options such as `key:value` go at the end of the line."))
    if verb.effect in (Effect.CHANGES, Effect.CHANGES_IF_GIVEN):
        blocks.append(Aside("A line that ends in `?` is taken as a question, and changes nothing."))
    return Reply(blocks)
