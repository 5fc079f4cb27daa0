"""`lint`: what is wrong with scenarios and playbooks, in the form that editors and CI read."""

from dataclasses import asdict
from pathlib import Path

from dejahunt.handlers.blocks import Block, Code, Paragraph
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.guidance.references import Lookup
from dejahunt.knowledge.lint.files import lint
from dejahunt.knowledge.scenarios.draft import Level
from dejahunt.knowledge.text import counted, squeeze
from dejahunt.knowledge.visibility import TEAM


def run(knowledge: KnowledgeBase, path: Path) -> Reply:
    """It fails on an error, and not on warnings."""
    found = lint(path, Lookup.of(knowledge, TEAM))
    problems = [(file, problem) for file, problems in found.items() for problem in problems]
    errors = sum(problem.level is Level.ERROR for _, problem in problems)
    warnings = len(problems) - errors
    tally = f"{counted(errors, 'error')} and {counted(warnings, 'warning')}" if problems else "no problems"
    summary = f"Checked {counted(len(found), 'file')}: {tally}."
    lines = [
        f"{file}:{problem.line}: {problem.level}: {squeeze(problem.message)}" for file, problem in problems
    ]
    blocks: list[Block] = [Code("\n".join(lines), "diagnostics")] if lines else []
    data = {
        "files": len(found),
        "problems": [{"file": str(file), **asdict(problem)} for file, problem in problems],
    }
    if errors:
        return Reply(blocks, data=data, error=Failure("lint_failed", summary))
    return Reply([*blocks, Paragraph(summary)], data=data)
