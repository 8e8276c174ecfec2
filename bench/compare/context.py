"""The inputs that every benchmark section receives."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .datasets import DatasetRegistry, NumericDataset, TextDataset
from .library import Halfspace, make_c_corpus

Dataset = TypeVar("Dataset", NumericDataset, TextDataset)


@dataclass(frozen=True)
class Context:
    registry: DatasetRegistry
    native: Halfspace  # Built with -march=native.
    portable: Halfspace  # Built without it.
    name_filter: str
    vtext_python: Path | None

    def filter_datasets(self, datasets: Iterable[Dataset]) -> list[Dataset]:
        return [dataset for dataset in datasets if self.name_filter in dataset.name]

    def load_tfidf(self, *names: str, scikit_learn_defaults: bool = False) -> list[NumericDataset]:
        """Vectorizes text data sets with halfspace's defaults (unigrams and bigrams) or scikit-learn's (unigrams)."""
        suffix, max_ngram = (" words", 1) if scikit_learn_defaults else ("", 2)
        return [
            NumericDataset.from_labels(
                dataset.name + suffix,
                self.native.compute_tfidf(make_c_corpus(dataset.documents, scikit_learn_defaults, max_ngram))[0],
                dataset.labels,
            )
            for dataset in self.registry.load_text(*names)
            if self.name_filter in dataset.name
        ]
