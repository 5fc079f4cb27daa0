"""What each command of the command line does."""

import logging
from argparse import Namespace
from dataclasses import replace

from sqlalchemy.exc import DBAPIError

from dejahunt.bot.logs import start_logging
from dejahunt.bot.settings import Settings, load_settings
from dejahunt.bot.terminal.chat import chat
from dejahunt.bot.terminal.conversation import Terminal
from dejahunt.bot.terminal.failures import start_terminal_log
from dejahunt.bot.terminal.json_lines import chat_in_json, print_json
from dejahunt.bot.terminal.progress import showing_progress
from dejahunt.bot.terminal.screen import print_reply
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.messages import Reply
from dejahunt.knowledge.errors import UserError

log = logging.getLogger(__name__)


def execute(arguments: Namespace) -> int:
    """Returns the exit status: 0 done, 1 refused or failed, 2 wrong usage."""
    try:
        settings = load_settings()
        start_terminal_log(settings.home)
        reply = _run(arguments, settings)
        return _report(reply, arguments) if reply else 0
    except UserError as error:
        return _report(Reply.failure(error.code, error.message), arguments)
    except BrokenPipeError:
        raise
    except (OSError, DBAPIError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        advice = "Check the disk's free space, then run `dejahunt doctor`."
        return _report(Reply.failure("system", f"{cause}. {advice}"), arguments)
    except Exception:
        log.exception("`%s` failed", arguments.command or "dejahunt")
        advice = "Try again. If it keeps failing, run `dejahunt doctor`."
        return _report(Reply.failure("internal", f"That failed. {advice}"), arguments)


def _report(reply: Reply, arguments: Namespace) -> int:
    if arguments.json:
        print_json(replace(reply, verb=reply.verb or arguments.command or ""))
    else:
        print_reply(reply, stderr=not reply.blocks and reply.error is not None)
    if reply.error is None:
        return 0
    return 2 if reply.error.code == "usage" else 1


def _run(arguments: Namespace, settings: Settings) -> Reply | None:
    match arguments.command:
        case "serve":
            from dejahunt.bot.server import serve

            start_logging(settings.monitoring.log_level, as_json=settings.monitoring.log_as_json)
            serve(settings)
        case "demo":
            from dejahunt.bot.terminal.demo import demo

            demo(settings, drill=arguments.kind == "drill")
        case "chat":
            with open_knowledge(settings, hold_index=True) as knowledge:
                terminal = Terminal(knowledge, settings, arguments.channel, arguments.user)
                (chat_in_json if arguments.json else chat)(terminal)
        case "doctor":
            from dejahunt.bot.terminal.doctor import doctor

            with showing_progress() as progress:
                return doctor(settings, progress)
        case "import":
            from dejahunt.bot.terminal import imports

            with open_knowledge(settings) as knowledge, showing_progress() as progress:
                return imports.run(knowledge, arguments, progress)
        case "backup" | "restore" | "reindex" | "forget":
            from dejahunt.bot.terminal import maintenance

            with showing_progress() as progress:
                return maintenance.run(arguments, settings, progress)
        case "lint":
            from dejahunt.bot.terminal import lint

            with open_knowledge(settings) as knowledge:
                return lint.run(knowledge, arguments.path)
        case "teams-app":
            from dejahunt.bot.teams.package import write_package

            return write_package(settings.teams, arguments.file, arguments.website)
        case "sync":
            from dejahunt.bot.terminal import syncing

            with showing_progress() as progress:
                return syncing.run(arguments, settings, progress)
        case _:
            with open_knowledge(settings) as knowledge:
                terminal = Terminal(knowledge, settings, arguments.channel, arguments.user)
                return terminal.ask(terminal.request(arguments.line), with_edits=arguments.json)
    return None
