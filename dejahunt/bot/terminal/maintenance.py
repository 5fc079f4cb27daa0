"""Looking after the store: `backup`, `restore`, `reindex` and `forget`."""

from argparse import Namespace

from rich.filesize import decimal

from dejahunt.bot.settings import Settings
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.blocks import Block, Paragraph
from dejahunt.handlers.messages import Failure, Reply
from dejahunt.knowledge.backup.archive import reading
from dejahunt.knowledge.backup.reindex import reindex
from dejahunt.knowledge.backup.restore import restore_backup
from dejahunt.knowledge.backup.save import save_backup
from dejahunt.knowledge.base import IMPORTING
from dejahunt.knowledge.errors import Caveat
from dejahunt.knowledge.memory.forget import forget
from dejahunt.knowledge.progress import Progress
from dejahunt.knowledge.text import counted


def run(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    commands = {"backup": _backup, "restore": _restore, "reindex": _reindex, "forget": _forget}
    return commands[arguments.command](arguments, settings, progress)


def _backup(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    path = arguments.file.absolute()
    with open_knowledge(settings) as knowledge:
        manifest = save_backup(knowledge.database, settings.home, path, progress, force=arguments.force)
    contents = manifest.contents
    doubt = "This store holds nothing of the team's. If it should, check DEJAHUNT_HOME and DATABASE_URL."
    return Reply(
        [
            Paragraph(
                f"Backed up {contents or 'an empty store'} to `{path}` ({decimal(path.stat().st_size)})."
            ),
            Paragraph("It is not encrypted, and holds restricted cases too."),
        ],
        warnings=[] if contents else [Caveat("empty", doubt)],
        data={"file": str(path), **manifest.model_dump(mode="json")},
    )


def _restore(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    with reading(arguments.file) as backup, open_knowledge(settings, hold_index=True) as knowledge:
        waiting = restore_backup(
            knowledge.database, settings.home, backup, progress, with_queues=not arguments.drop_queued
        )
        knowledge.prepare(progress)
        caveats = knowledge.search.caveats() if settings.model else ()
    manifest = backup.manifest
    contents = manifest.contents or "an empty store"
    blocks: list[Block] = [Paragraph(f"Restored {contents}, as of {manifest.created:%Y-%m-%d %H:%M} UTC.")]
    if waiting:
        queued = counted(waiting, "queued job")
        blocks.append(
            Paragraph(f"The bot takes up {queued} when it starts: requests, messages or drill timers.")
        )
    return Reply(blocks, warnings=[*caveats], data={"queued": waiting, **manifest.model_dump(mode="json")})


def _reindex(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    with open_knowledge(settings, hold_index=True) as knowledge:
        count = reindex(knowledge, progress)
        caveats, is_held = knowledge.search.caveats(), knowledge.search.engine.index.is_open
    words = Paragraph(f"Rebuilt the index of words and indicators, for {counted(count, 'history record')}.")
    if settings.model is None:
        return Reply([words, Paragraph("There are no vectors to index, as DEJAHUNT_EMBEDDINGS is none.")])
    if caveats:
        return Reply([words], warnings=[*caveats], error=Failure("degraded", "Chroma's was not rebuilt."))
    if is_held:
        return Reply([words, Paragraph("Rebuilt Chroma's index of playbooks and incidents.")])
    return Reply(
        [words, Paragraph("A running bot or chat holds Chroma's index, and rebuilds that by itself.")]
    )


def _forget(arguments: Namespace, settings: Settings, progress: Progress) -> Reply:
    record_id = arguments.id
    with open_knowledge(settings, hold_index=True) as knowledge:
        forget(knowledge, record_id, progress)
        if knowledge.search.engine.index.setback.message:
            fix = "Run `dejahunt doctor`, then `dejahunt reindex`."
            left = f"Erased {record_id} from every table, but its vector may still be in the index. {fix}"
            return Reply.failure("index_unreachable", left)
        importing = knowledge.database.is_held(IMPORTING)
    index = (
        "; the bot drops its vector from the index when the import has ended" if importing else " and index"
    )
    erased = f"Erased {record_id} from every table{index}. No import will bring it back."
    remains = "Chat messages, exported files and backups that hold it remain: delete those where they are."
    return Reply([Paragraph(erased), Paragraph(remains)])
