"""`doctor`: check the set-up, and name the fix for each problem."""

import asyncio
import os
import shutil
from collections.abc import Iterator

from dejahunt.bot.settings import Settings
from dejahunt.bot.slack.workspace import SCOPES, check_socket, sign_in
from dejahunt.bot.terminal.finding import Finding, Level
from dejahunt.bot.terminal.sentinel_check import check_sentinel
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.blocks import Listing
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.assistant.kit import Assistant
from dejahunt.knowledge.assistant.model import NoAnswerError
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.errors import Caveat, UserError
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.search.chroma_api import ChromaApi
from dejahunt.knowledge.text import counted
from dejahunt.knowledge.visibility import TEAM


def doctor(settings: Settings, progress: Progress) -> Reply:
    findings = [*_knowledge(settings, progress), *_host(settings), *asyncio.run(_platforms(settings))]
    rows = tuple((f"{found.level:<7}", f"{found.subject}: {found.message}") for found in findings)
    problems = sum(found.level == "problem" for found in findings)
    error = Failure("unhealthy", f"{counted(problems, 'problem')} to fix.") if problems else None
    return Reply([Listing(rows)], data={"findings": [found._asdict() for found in findings]}, error=error)


def _knowledge(settings: Settings, progress: Progress) -> Iterator[Finding]:
    try:
        with open_knowledge(settings) as knowledge:
            knowledge.database.check()
            database = knowledge.database
            yield Finding("Data", "ok", f"`{settings.home}`" if database.is_local else database.name)
            if settings.storage.chroma_url:
                yield _chroma(settings.storage.chroma_url)
            knowledge.prepare(progress)
            yield from _sources(knowledge, settings)
    except UserError as error:
        yield Finding("Data", "problem", error.message)


def _chroma(url: str) -> Finding:
    try:
        ChromaApi(url).check()
    except UserError as error:
        return Finding("Index", "problem", error.message)
    return Finding("Index", "ok", "the Chroma server answers")


def _sources(knowledge: KnowledgeBase, settings: Settings) -> Iterator[Finding]:
    attack, sigma, search = knowledge.attack, knowledge.sigma, knowledge.search
    if attack.download and attack.catalog().abridged and not attack.caveats():
        yield Finding(
            "ATT&CK", "warning", f"{attack.describe()}. `dejahunt sync` fetches the full, current one."
        )
    else:
        yield _finding("ATT&CK", attack.describe(), attack.caveats())
    turned_off = "none are downloaded (DEJAHUNT_SIGMA). Imported ones count under Hunting."
    yield _finding("Sigma", sigma.describe() if settings.sigma else turned_off, sigma.caveats())
    yield _finding("Model", search.describe(), search.caveats(), "problem" if settings.model else "warning")

    shelf = knowledge.library.shelf(TEAM)
    tally = f"{len(shelf.team)} of the team's, {len(shelf.searchable) - len(shelf.team)} built-in."
    advice = "" if shelf.team else " Add yours with `dejahunt import playbooks FOLDER`."
    yield Finding("Playbooks", "ok" if shelf.searchable else "problem", tally + advice)

    yield _hunting(knowledge)
    yield from check_sentinel(knowledge)
    yield from [_assistant(knowledge.assistant)] if knowledge.assistant else ()

    past = knowledge.memory.records.shared_tally()
    tally = f"{counted(past.cases, 'case')} and {counted(past.incidents, 'imported incident')}."
    advice = "" if past.incidents else " Add past ones with `dejahunt import incidents FILE`."
    yield Finding("History", "ok", tally + advice)


def _hunting(knowledge: KnowledgeBase) -> Finding:
    catalogue = knowledge.hunting.concepts.catalogue(TEAM)
    rules = sum(rule.plan is not None for rule in knowledge.hunting.rules.all(TEAM))
    stock = f"{counted(len(catalogue.concepts), 'concept')} and {counted(rules, 'usable Sigma rule')}"
    platform = f"{knowledge.hunting.platform.display_name} unless asked otherwise (DEJAHUNT_HUNT_PLATFORM)"
    return _finding("Hunting", f"{stock}, for {platform}.", catalogue.caveats)


def _assistant(assistant: Assistant) -> Finding:
    try:
        assistant.check()
    except NoAnswerError as error:
        return Finding("Assistant", "problem", f"`{assistant.model.label}` gave no answer. {error}")
    red = "included (DEJAHUNT_CHAT_TLP_RED)" if assistant.model.may_read_red else "left out"
    return Finding("Assistant", "ok", f"questions go to `{assistant.model.label}`, TLP:RED cases {red}.")


def _finding(subject: str, state: str, caveats: tuple[Caveat, ...], level: Level = "problem") -> Finding:
    if caveats:
        return Finding(subject, level, " ".join(caveat.message for caveat in caveats))
    return Finding(subject, "ok", state)


def _host(settings: Settings) -> Iterator[Finding]:
    if os.name == "posix" and settings.home.is_dir() and settings.home.stat().st_mode & 0o077:
        fix = f"Run `chmod 700 {settings.home}`."
        yield Finding("Permissions", "warning", f"other users can look into the data folder. {fix}")
    if man := shutil.which("man"):
        yield Finding("Man pages", "ok", f"from `{man}`")
    else:
        yield Finding("Man pages", "warning", "this host has no `man`. Install man-db to show pinned pages.")
    if settings.analysts:
        yield Finding("Analysts", "ok", f"{counted(len(settings.analysts), 'ID')} in DEJAHUNT_ANALYSTS")
    else:
        risk = "every full member of the workspace can read the team's material and change cases."
        yield Finding(
            "Analysts", "warning", f"{risk} To limit that, set DEJAHUNT_ANALYSTS to user or group IDs."
        )


async def _platforms(settings: Settings) -> list[Finding]:
    if settings.teams is None:
        return await _slack(settings)
    from dejahunt.bot.teams.identity import check

    try:
        teams = Finding("Teams", "ok", await check(settings.teams))
    except UserError as error:
        teams = Finding("Teams", "problem", error.message)
    return [*await _slack(settings), teams] if settings.slack.bot_token else [teams]


async def _slack(settings: Settings) -> list[Finding]:
    try:
        workspace = await sign_in(settings.slack)
        if settings.slack.app_token:
            await check_socket(workspace, settings.slack.app_token)
    except UserError as error:
        return [Finding("Slack", "problem", error.message)]
    way = "in Socket Mode" if settings.slack.app_token else "over HTTP at /slack/events"
    return [
        Finding("Slack", "ok", f"signed in to {workspace.name}, {way}"),
        _scopes(workspace.scopes, settings),
    ]


def _scopes(granted: frozenset[str] | None, settings: Settings) -> Finding:
    if granted is None:
        return Finding("Scopes", "warning", "Slack did not list them. Compare the app's with manifest.yml.")
    has_groups = any(name.startswith("S") for name in settings.analysts)
    needed = SCOPES | ({"usergroups:read": "read the groups in DEJAHUNT_ANALYSTS"} if has_groups else {})
    missing = [f"{scope} (to {purpose})" for scope, purpose in needed.items() if scope not in granted]
    if missing:
        fix = "Add them under OAuth & Permissions, then reinstall the app."
        return Finding("Scopes", "problem", f"missing {', '.join(missing)}. {fix}")
    return Finding("Scopes", "ok", f"all {len(needed)} granted")
