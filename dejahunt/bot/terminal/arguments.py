"""Reading the command line. After a chat verb the rest is raw text, dashes and all."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path

from dejahunt.handlers.verbs import JOBS, VERBS
from dejahunt.knowledge.errors import did_you_mean

COMMANDS = {
    "demo": "Play a short incident, or a drill, in a throwaway data folder",
    "chat": "Talk at a prompt; with --json, one request and one reply a line",
    "serve": "Run the bot, for Slack, Teams or both",
    "doctor": "Check tokens, scopes, data and model",
    "import": "Bring in the team's own material",
    "lint": "Check scenarios and playbooks, with file and line",
    "sync": "Download the current ATT&CK and Sigma rules, and bring in Sentinel's incidents",
    "teams-app": "Build the app package to upload to Microsoft Teams",
    "forget": "Erase a case or an incident for good",
    "backup": "Write all of the team's data to one file; safe while the bot runs",
    "restore": "Put a backup into an empty data folder or database",
    "reindex": "Rebuild the search indexes from the database",
}


def parse_arguments(words: list[str]) -> Namespace:
    """`command` is one of COMMANDS, or else None, with the request in `line`."""
    parser = _parser()
    flags, words = _split_flags(words)
    first = words[0] if words else "--help"
    if first.lower() in COMMANDS or first.startswith("-"):
        return parser.parse_args([*flags, first.lower(), *words[1:]])

    is_verb = first.lower() in VERBS
    if is_verb and words[1:] in (["-h"], ["--help"]):
        words = ["help", first]
    elif not is_verb and first.isalpha():
        # A question needs no verb, but a mistyped one must not pass for a question.
        close = did_you_mean(first, [*VERBS, *COMMANDS], cutoff=0.8)
        if close or len(words) == 1:
            parser.error(f"no such verb: {first}.{close} To ask a question, use `dejahunt guide TEXT`.")
    arguments = parser.parse_args(flags)
    arguments.line = " ".join(words)
    return arguments


def _split_flags(words: list[str]) -> tuple[list[str], list[str]]:
    flags: list[str] = []
    rest: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            rest += remaining
        elif word in ("--channel", "--user"):
            flags += [word, *filter(None, [next(remaining, None)])]
        else:
            (flags if word == "--json" or word.startswith(("--channel=", "--user=")) else rest).append(word)
    return flags, rest


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="dejahunt",
        usage="dejahunt [--channel ID] [--user ID] [--json] VERB [TEXT]",
        description=f"A security team's memory. To see it work, run `dejahunt demo`.\n\n{_verbs_help()}",
        epilog="`dejahunt VERB --help` says what one takes.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--channel", metavar="ID", help="act in this channel, by the platform's ID")
    parser.add_argument("--user", metavar="ID", help="act as this user")
    parser.add_argument("--json", action="store_true", help="write replies as JSON")
    parser.add_argument("--version", action="version", version=f"dejahunt {version('dejahunt')}")
    group = parser.add_subparsers(
        dest="command", title="in the terminal only", metavar="COMMAND", prog="dejahunt"
    )
    commands = {name: group.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()}
    commands["demo"].add_argument("kind", nargs="?", type=str.lower, choices=["incident", "drill"])
    commands["import"].add_argument(
        "kind", type=str.lower, choices=["playbooks", "scenarios", "incidents", "sigma"]
    )
    commands["import"].add_argument("path", type=Path, help="a file or a folder")
    _add_incident_flags(commands["import"])
    commands["lint"].add_argument("path", type=Path, help="a file or a folder")
    commands["teams-app"].add_argument("file", nargs="?", type=Path, default=Path("dejahunt-teams.zip"))
    commands["teams-app"].add_argument(
        "--website",
        metavar="URL",
        default="https://example.org",
        help="the page that Teams links as its home",
    )
    commands["forget"].add_argument("id", help="of a case or an incident")
    commands["sync"].add_argument(
        "source", nargs="?", type=str.lower, choices=["attack", "sigma", "sentinel"]
    )
    commands["sync"].add_argument(
        "--force",
        action="store_true",
        help="even if the copy is fresh; for Sentinel, list every incident again",
    )
    _add_backup_flags(commands["backup"], commands["restore"])
    return parser


def _add_backup_flags(backup: ArgumentParser, restore: ArgumentParser) -> None:
    backup.add_argument("file", type=Path, help="to write, such as dejahunt-backup.zip")
    backup.add_argument("--force", action="store_true", help="replace an earlier backup of that name")
    restore.add_argument("file", type=Path, help="that `dejahunt backup` wrote")
    queued = "leave out the requests, messages and drill timers that were waiting"
    restore.add_argument("--drop-queued", action="store_true", help=queued)


def _add_incident_flags(parser: ArgumentParser) -> None:
    column = "which column of an incident export holds a field; repeat for others"
    parser.add_argument("--map", nargs="+", action="extend", default=[], metavar="FIELD=COLUMN", help=column)
    parser.add_argument("--dates", choices=["day-first", "month-first"], help="how to read 03/04/2026")


def _verbs_help() -> str:
    return "\n".join(
        "\n".join([f"{job.lower()}:", *(f"  {verb.name:<12}  {verb.summary}" for verb in verbs)])
        for job, verbs in JOBS.items()
    )
