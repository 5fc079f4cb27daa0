"""`sync`."""

from argparse import Namespace

from dejahunt.bot.settings import Settings
from dejahunt.bot.sync import sources, sync, sync_sentinel
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.blocks import Paragraph
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.progress import Progress


def run(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    with open_knowledge(settings) as knowledge:
        results = {
            name: sync(source, progress, offline=settings.offline, force=arguments.force)
            for name, source in sources(knowledge).items()
            if arguments.source in (None, name)
        }
        if arguments.source == "sentinel" or (arguments.source is None and knowledge.sentinel.wants_sync):
            results["sentinel"] = sync_sentinel(knowledge, progress, afresh=arguments.force)
    failed = [name for name, result in results.items() if not result.ok]
    error = Failure("sync_failed", f"Could not sync {' or '.join(failed)}.") if failed else None
    return Reply([Paragraph(f"{name}: {result.message}") for name, result in results.items()], error=error)
