"""Benchmarks on short documents, where each library uses word and character n-grams and one thread."""

import json
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from .baseline_pipeline import FASTTEXT_LABEL_PREFIX, preprocess_for_fasttext, time_fasttext, time_scikit_learn
from .baselines import is_installed
from .context import Context
from .datasets import TextDataset
from .library import make_c_corpus
from .text import compare_prediction_latency
from .timing import Result, make_timer, measure_medians, run_process

MAX_MEAN_WORD_COUNT = 100

# The default of 2,000,000 hash buckets would add the time to initialize and save 800 MB.
FASTTEXT_OPTIONS = {"minn": 2, "maxn": 5, "wordNgrams": 2, "epoch": 25, "lr": 1.0, "bucket": 200_000, "thread": 1}


def load_datasets(context: Context) -> list[TextDataset]:
    """Excludes long documents, to which halfspace's default recipe adds no character n-grams."""
    return [
        dataset
        for dataset in context.filter_datasets(context.registry.load_text("banking77", "clinc150", "langid75_words"))
        if mean(len(document.split()) for document in dataset.documents) <= MAX_MEAN_WORD_COUNT
    ]


def make_vectorizer() -> Any:
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )


def make_subword_pipeline(_class_count: int) -> Any:
    return make_pipeline(make_vectorizer(), LinearSVC(C=0.5))


def benchmark_tfidf(context: Context) -> Iterator[Result]:
    """The tokenizers differ, so the table includes the size of both feature matrices."""
    library = context.native
    for dataset in load_datasets(context):
        corpus, baseline = make_c_corpus(dataset.documents, subwords=True), make_vectorizer()
        matrices = library.compute_tfidf(corpus)[0], baseline.fit_transform(dataset.documents)
        columns = {"Nonzeros": f"{matrices[0].nnz:,}", "Baseline nonzeros": f"{matrices[1].nnz:,}"}
        for method, timer, baseline_method in (
            ("fit", partial(library.time_tfidf, corpus), baseline.fit_transform),
            ("transform", partial(library.time_call, "time_transform", corpus), baseline.transform),
        ):
            seconds, baseline_seconds = measure_medians(timer, make_timer(partial(baseline_method, dataset.documents)))
            yield Result(f"{dataset.name}, {method}", seconds, "scikit-learn", baseline_seconds, columns)


def compute_accuracy(predictions: Sequence[str], labels: list[str]) -> float:
    return mean(int(predicted == label) for predicted, label in zip(predictions, labels, strict=True))


def evaluate_scikit_learn(model_path: Path, test: TextDataset) -> tuple[Any, float]:
    """Returns the model and its accuracy on `test`."""
    model = pickle.loads(model_path.read_bytes())
    return model, compute_accuracy(model.predict(test.documents), test.labels)


def evaluate_fasttext(model_path: Path, test: TextDataset) -> tuple[Any, float]:
    """Returns the model and its accuracy on `test`."""
    import fasttext

    model = fasttext.load_model(str(model_path))
    top_labels, _ = model.predict([preprocess_for_fasttext(document) for document in test.documents])
    return model, compute_accuracy([row[0].removeprefix(FASTTEXT_LABEL_PREFIX) for row in top_labels], test.labels)


def compare_pipelines(context: Context, dataset: TextDataset, directory: Path) -> Iterator[Result]:
    program, model_path = context.native.build_directory / "halfspace", directory / "model.hs"
    baselines = [
        ("scikit-learn", partial(time_scikit_learn, make_pipeline=make_subword_pipeline), evaluate_scikit_learn)
    ]
    if is_installed("fasttext"):
        baselines.append(("fastText", partial(time_fasttext, options=FASTTEXT_OPTIONS), evaluate_fasttext))
    seconds, *baseline_times = measure_medians(
        lambda: run_process([program, "train", dataset.path, "-o", model_path, "--threads", 1]).seconds,
        *(partial(time_training, dataset.path, directory / tool) for tool, time_training, _ in baselines),
    )
    test = dataset.load_test_split()
    accuracy = json.loads(run_process([program, "evaluate", model_path, test.path, "--json"]).output)["accuracy"]
    for (tool, _, evaluate_model), baseline_seconds in zip(baselines, baseline_times, strict=True):
        baseline, baseline_accuracy = evaluate_model(directory / tool, test)
        columns = {
            "Accuracy": f"{accuracy:.1%}",
            "Baseline accuracy": f"{baseline_accuracy:.1%}",
            "Model MB": f"{model_path.stat().st_size / 1e6:.0f}",
            "Baseline model MB": f"{(directory / tool).stat().st_size / 1e6:.0f}",
        }
        yield Result(f"{dataset.name}, file to model", seconds, tool, baseline_seconds, columns)
        yield compare_prediction_latency(context, dataset, model_path, tool, baseline)


def benchmark_end_to_end(context: Context) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        for dataset in load_datasets(context):
            yield from compare_pipelines(context, dataset, Path(directory))
