"""What the playbooks of one shelf mean, as far as they have been embedded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from dejahunt.knowledge.documents.model import Document, Section
from dejahunt.knowledge.search.arrays import Floats, Positions, cosines, unit
from dejahunt.knowledge.search.calibration import Scale
from dejahunt.knowledge.search.chunks import Chunk, chunks_of
from dejahunt.knowledge.search.index import Rows
from dejahunt.knowledge.text import digest

NEAREST_CHUNKS = 60

# Rows, a vector and a limit in; positions and cosines out.
Nearest = Callable[[Rows, Floats, int], tuple[Positions, Floats]]


@dataclass(frozen=True, eq=False)
class Closeness:
    """For each playbook, on the calibrated scale. It is NaN for one that is not embedded yet."""

    overall: Floats
    best_chunk: Floats
    best_section: dict[int, Section]

    @classmethod
    def unknown(cls, count: int) -> "Closeness":
        return cls(np.full(count, np.nan, np.float32), np.full(count, np.nan, np.float32), {})


class ShelfVectors:
    def __init__(self, documents: list[Document], model: str, vectors: Mapping[str, Floats]) -> None:
        """Only the vectors of these documents are kept."""
        self._owners: dict[str, list[tuple[int, Chunk]]] = {}
        self.subjects: dict[int, Floats] = {}
        self.centres = np.full((len(documents), len(next(iter(vectors.values())))), np.nan, np.float32)
        for position, document in enumerate(documents):
            chunks = chunks_of(document)
            keys = [digest(chunk.text) for chunk in chunks]
            if all(key in vectors for key in keys):
                self.subjects[position] = vectors[keys[0]]
                self.centres[position] = unit(np.mean([vectors[key] for key in keys], axis=0))
                for key, chunk in zip(keys, chunks, strict=True):
                    self._owners.setdefault(key, []).append((position, chunk))
        matrix = np.array([vectors[key] for key in self._owners], np.float32)
        self.rows = Rows(model, list(self._owners), matrix.reshape(-1, self.centres.shape[1]))

    def closeness(self, vector: Floats, nearest: Nearest, scale: Scale) -> Closeness:
        overall = cosines(self.centres, vector)
        best_chunk = overall.tolist()
        best_section: dict[int, Section] = {}
        rows, found = nearest(self.rows, vector, NEAREST_CHUNKS)
        for row, cosine in zip(rows.tolist(), found.tolist(), strict=True):
            for position, chunk in self._owners[self.rows.keys[row]]:
                best_chunk[position] = max(best_chunk[position], cosine)
                if chunk.section:
                    best_section.setdefault(position, chunk.section)
        return Closeness(scale(overall), scale(np.array(best_chunk, np.float32)), best_section)
