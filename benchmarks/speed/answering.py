"""Warm answers, from the request to the rendered Slack message, taking turns with the baseline."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median

from benchmarks.speed.history import SyntheticHistory
from benchmarks.speed.plain import PlainRetrieval
from benchmarks.speed.stopwatch import timing
from benchmarks.speed.store import BenchmarkStore
from dejahunt.bot.interpreter import collect_garbage_rarely, freeze_heap
from dejahunt.bot.slack.render import render
from dejahunt.bot.wiring import open_knowledge
from dejahunt.handlers.core.messages import Request
from dejahunt.handlers.core.router import Router
from dejahunt.knowledge.alerts import read_alert
from dejahunt.knowledge.base import KnowledgeBase
from dejahunt.knowledge.cases import ChannelRef
from dejahunt.knowledge.common import no_progress

WARM_UP = 20
PROFILED_ROUNDS = 100
REFUSALS = ("usage", "not_expressed", "not_found")  # the right answer to some of the generated texts
# For each kind of request: its verb, and what draws its text.
REQUESTS = {
    "guide": ("guide", SyntheticHistory.question),
    "seen": ("seen", SyntheticHistory.question),
    "triage": ("triage", SyntheticHistory.alert),
    "plain speech": ("", SyntheticHistory.sentence),
}
TEN_PINS = {
    "mitre_techniques": ["T1003.001", "T1021.001", "T1059.001", "T1078", "T1486", "T1490"],
    "documents": [f"ransomware.md#{part}" for part in ("investigation", "containment", "recovery")],
    "man_pages": ["man"],
}
STEPS = {
    "embedding": ("dejahunt.knowledge.search.embedding.local.LocalEmbedder.embed",),
    "Chroma": ("dejahunt.knowledge.search.index.folder.ChromaFolderIndex.nearest",),
    "finding and loading past incidents": (
        "dejahunt.knowledge.history.service._keyword_candidates",
        "dejahunt.knowledge.history.store.RecordStore.by_numbers",
        "dejahunt.knowledge.history.vector_index.EmbeddingTexts.records_by_digest",
    ),
    "ranking them": ("dejahunt.knowledge.history.service.IncidentHistory._rank",),
    "finding the rule's past alerts": ("dejahunt.knowledge.triage.assessment.find_past_alerts",),
    "comparing with them": ("dejahunt.knowledge.triage.assessment._compare",),
    "finding true positives": ("dejahunt.knowledge.triage.assessment.find_true_positives",),
    "waiting for the disk": ("dejahunt.knowledge.store.sqlite.SQLiteBackend.flush",),
    "ranking techniques and playbooks": (
        "dejahunt.knowledge.search.techniques.ranking.TechniqueRanker.rank",
        "dejahunt.knowledge.search.playbooks.ranking.PlaybookRanker.rank",
    ),
    "rendering": ("benchmarks.speed.answering.render",),
}


@dataclass(frozen=True)
class AnswerTimes:
    """The milliseconds that one kind of request took."""

    ours: list[float]
    plain: list[float]  # plain retrieval of the same texts
    steps: dict[str, float]  # the mean of each


def measure_answers(
    store: BenchmarkStore, scratch: Path, rounds: int
) -> tuple[dict[str, AnswerTimes], dict[str, float]]:
    """The times of each kind of request, and the median of `guide` in a stage with pins and without."""
    plain = PlainRetrieval(store, scratch / f"plain-{store.home.name}")
    with open_knowledge(store.settings, hold_index=True) as knowledge:
        router = Router(knowledge)
        _open_cases(knowledge, router, store)
        knowledge.prepare(no_progress)
        collect_garbage_rarely()  # as `serve` does
        freeze_heap()
        history = SyntheticHistory(knowledge.attack.catalog(), seed=2)
        answers = {}
        for name, (verb, draw) in REQUESTS.items():
            ask = partial(_ask, router, "C0" if verb else "talk", verb)
            texts = [draw(history) for _ in range(WARM_UP + rounds)]
            times = _time_in_turns({"plain": plain.search, "ours": ask}, texts, knowledge)
            steps = _profile(ask, [draw(history) for _ in range(PROFILED_ROUNDS)], knowledge)
            answers[name] = AnswerTimes(times["ours"][WARM_UP:], times["plain"][WARM_UP:], steps)
        stages = {name: partial(_ask, router, name, "guide") for name in ("bare", "pinned")}
        by_stage = _time_in_turns(stages, [history.question() for _ in range(PROFILED_ROUNDS)], knowledge)
    return answers, {name: median(taken) for name, taken in by_stage.items()}


def _profile(ask: Callable[[str], None], texts: list[str], knowledge: KnowledgeBase) -> dict[str, float]:
    with timing(STEPS) as steps:
        whole = _time_in_turns({"ours": ask}, texts, knowledge)["ours"]
    means = {step: sum(taken) / len(texts) for step, taken in steps.items() if taken}
    return means | {"the rest": mean(whole) - sum(means.values())}


def _open_cases(knowledge: KnowledgeBase, router: Router, store: BenchmarkStore) -> None:
    scenario = store.home.with_suffix(".yml")
    stages = [{"id": "bare"}, {"id": "pinned", "context": TEN_PINS}]
    scenario.write_text(json.dumps({"id": "pins", "stages": stages}))
    knowledge.scenarios.import_from(scenario)
    for stage in ("bare", "pinned"):
        for line in ("open Benchmark scenario:pins", f"stage {stage}"):
            router.handle(Request(line, "U1", ChannelRef(stage)))
    router.handle(Request("open Ransomware on the file server", "U1", ChannelRef("talk")))


def _ask(router: Router, channel: str, verb: str, text: str) -> None:
    reply = router.handle(Request(f"{verb} {text}".strip(), "U1", ChannelRef(channel)))
    trouble = [item.message for item in reply.warnings if item.code in ("degraded", "pin_missing")]
    if trouble or (reply.error and reply.error.code not in REFUSALS):
        raise SystemExit(f"Not a whole answer: {reply.error or trouble}")
    render(reply)


def _time_in_turns(
    variants: Mapping[str, Callable[[str], object]], texts: list[str], knowledge: KnowledgeBase
) -> dict[str, list[float]]:
    """Each gets the same texts, and none gains from another's having just read or embedded one."""
    times: dict[str, list[float]] = {name: [] for name in variants}
    for text in texts:
        for name, variant in variants.items():
            knowledge.search.engine.embeddings._query_cache.cache_clear()
            read_alert.cache_clear()
            began = time.perf_counter()
            variant(text)
            times[name].append(1000 * (time.perf_counter() - began))
    return times
