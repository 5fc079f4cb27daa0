"""`import incidents`, beside the embedder with nothing else to do."""

import time
from pathlib import Path

from benchmarks.speed.store import Store
from dejahunt.knowledge.progress import unreported
from dejahunt.knowledge.search.local import LocalEmbedder
from dejahunt.knowledge.search.models import LocalModel

SAMPLE = 200


def measure_import(store: Store, export: Path) -> dict[str, float]:
    [(before,)] = store.select("SELECT coalesce(max(number), 0) FROM records")
    first = store.seconds_to("import", "incidents", export)
    again = store.seconds_to("import", "incidents", export)
    texts = [text for (text,) in store.select(f"SELECT DISTINCT gist FROM records WHERE number > {before}")]
    embedder, sample = LocalEmbedder(LocalModel(), unreported), texts[:: max(1, len(texts) // SAMPLE)]
    began = time.perf_counter()
    embedder.embed(sample)
    embedding = (time.perf_counter() - began) * len(texts) / len(sample)
    return {"import": first, "again": again, "embedding": embedding}
