"""`guide` in a drill: the stage's guidance, less whatever would answer its questions."""

from dejahunt.handlers.blocks import Aside, Block, Paragraph
from dejahunt.handlers.call import Call
from dejahunt.handlers.drill.arguments import run_here
from dejahunt.handlers.drill.briefing import headline, question_buttons
from dejahunt.handlers.guidance import guidance_blocks, reading_buttons
from dejahunt.handlers.items import PUBLIC_ONLY
from dejahunt.handlers.messages import Reply
from dejahunt.handlers.subject import subject_of
from dejahunt.knowledge.drills.marking import gives_away
from dejahunt.knowledge.guidance.blend import Blend
from dejahunt.knowledge.guidance.focus import focus_of
from dejahunt.knowledge.guidance.spoilers import Spoilers
from dejahunt.knowledge.text import counted

GUESS_WORDS = 5


def guide(call: Call) -> Reply:
    run, question, catalog = run_here(call), subject_of(call), call.knowledge.attack.catalog()

    def spoils(text: str) -> bool:
        return any(gives_away(effort.question, text, catalog) for effort in run.unsolved)

    blend = Blend(
        call.knowledge, call.viewer, question, focus_of(call.text), run.position, spoilers=Spoilers(spoils)
    )
    guidance = blend.guidance()
    blocks: list[Block] = [*guidance_blocks(guidance, asked=bool(question))]
    blocks = blocks or [Paragraph("There is nothing to show for this stage yet. Work from the evidence.")]
    if guidance.held_back:
        blocks.append(Aside(f"Held back until you answer: {counted(guidance.held_back, 'pinned item')}."))
    if run.open_question and call.text and "?" not in call.text and len(call.text.split()) <= GUESS_WORDS:
        blocks.insert(0, Aside("If that was your answer, put `answer` before it."))
    return Reply(
        [headline(run), *blocks, *([PUBLIC_ONLY] if call.viewer.external else ())],
        guidance.caveats,
        [*question_buttons(run), *reading_buttons(guidance)],
    )
