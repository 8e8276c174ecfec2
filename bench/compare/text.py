"""Benchmarks of text vectorization, file reading, thread scaling and the command-line program."""

import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median
from string import ascii_lowercase
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from . import baseline_pipeline
from .baselines import is_installed
from .context import Context
from .datasets import TextDataset
from .library import FitOptions, make_c_corpus
from .timing import Result, make_timer, measure_medians, run_process

PREDICTION_SAMPLE_SIZE = 500
SCALE_FACTOR = 10


def time_vtext(python: Path, dataset: TextDataset) -> float:
    return float(run_process([python, baseline_pipeline.__file__, "vtext", dataset.path, "", 1]).output)


def benchmark_tfidf(context: Context) -> Iterator[Result]:
    for dataset in context.registry.load_text("imdb", "sogou3k"):
        is_chinese = not dataset.documents[0][:200].isascii()
        # Chinese has no spaces, so both libraries use halfspace's defaults, with characters as tokens.
        chinese_options = {"token_pattern": baseline_pipeline.TOKEN_PATTERN, "sublinear_tf": True, "min_df": 2}
        for max_ngram, description in ((1, "unigrams"), (2, "with bigrams")):
            baseline = TfidfVectorizer(ngram_range=(1, max_ngram), **(chinese_options if is_chinese else {}))
            seconds, baseline_seconds = measure_medians(
                partial(context.native.time_tfidf, make_c_corpus(dataset.documents, not is_chinese, max_ngram)),
                make_timer(partial(baseline.fit_transform, dataset.documents)),
            )
            yield Result(f"{dataset.name}, {description}", seconds, "scikit-learn", baseline_seconds)
        if context.vtext_python:
            seconds, baseline_seconds = measure_medians(
                partial(context.native.time_tfidf, make_c_corpus(dataset.documents, True, 1)),
                partial(time_vtext, context.vtext_python, dataset),
            )
            yield Result(f"{dataset.name}, vtext's tokens", seconds, "vtext", baseline_seconds)


def measure_training(
    context: Context, data_path: Path, model_path: Path, threads: int, prefault_megabytes: float = 0
) -> tuple[float, float]:
    """Returns the median seconds and the peak megabytes of `halfspace train` with word n-grams only.

    A virtual machine may return free pages to its host, which makes the next page faults slow. Writing and freeing
    `prefault_megabytes` before each run excludes that cost.
    """
    program = context.native.build_directory / "halfspace"
    command = [program, "train", data_path, "-o", model_path, "--threads", threads, "--char-ngrams", "off"]
    runs = []
    for _ in range(3):
        np.ones(int(prefault_megabytes * 1e6), np.uint8)
        runs.append(run_process(command, threads))
    return median(run.seconds for run in runs), max(run.peak_megabytes for run in runs)


def compare_prediction_latency(
    context: Context, dataset: TextDataset, model_path: Path, tool: str, baseline: Any
) -> Result:
    """`baseline` is the model of `tool`. Its `predict` method takes a list of documents."""
    documents = dataset.load_test_split().documents
    documents = documents[:: len(documents) // PREDICTION_SAMPLE_SIZE + 1]
    seconds, baseline_seconds = measure_medians(
        partial(context.native.time_call, "time_predictions", bytes(model_path), make_c_corpus(documents)),
        make_timer(lambda: [baseline.predict([document]) for document in documents]),
    )
    task = f"{dataset.name}, predicting one document"
    return Result(task, seconds / len(documents), tool, baseline_seconds / len(documents))


def benchmark_end_to_end(context: Context) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        model_path, baseline_path = Path(directory, "model.hs"), Path(directory, "model.baseline")
        for dataset in context.filter_datasets(context.registry.load_text("imdb", "20news")):
            runs = {threads: measure_training(context, dataset.path, model_path, threads) for threads in (1, 2)}
            for tool in ["scikit-learn"] + ["fastText"] * is_installed("fasttext"):
                # The baseline runs once, with two threads available. scikit-learn's pipeline uses only one.
                command = [sys.executable, baseline_pipeline.__file__, tool, dataset.path, baseline_path, 2]
                baseline = run_process(command, 2)
                for threads, (seconds, megabytes) in runs.items():
                    columns = {"Peak MB": f"{megabytes:.0f}", "Baseline peak MB": f"{baseline.peak_megabytes:.0f}"}
                    task = f"{dataset.name}, file to model, {threads} thread{'s' * (threads > 1)}"
                    yield Result(task, seconds, tool, float(baseline.output), columns)
                if tool == "scikit-learn":
                    pipeline = pickle.loads(baseline_path.read_bytes())
                    yield compare_prediction_latency(context, dataset, model_path, tool, pipeline)


def benchmark_libsvm_reader(context: Context) -> Iterator[Result]:
    for path in sorted(context.registry.list_numeric_files(), key=lambda file: -file.stat().st_size)[:5]:
        seconds, baseline_seconds = measure_medians(
            partial(context.native.time_call, "time_libsvm_reader", bytes(path)),
            make_timer(partial(load_svmlight_file, path)),
        )
        yield Result(path.name, seconds, "scikit-learn", baseline_seconds)


def compare_thread_counts(task: str, one_thread: Callable[[], float], two_threads: Callable[[], float]) -> Result:
    """Also times two concurrent single-threaded runs, whose speedup is what the hardware allows."""

    def time_concurrent_runs() -> float:
        with ThreadPoolExecutor(2) as pool:
            return mean(pool.map(lambda _: one_thread(), range(2)))

    rounds = [measure_medians(two_threads, one_thread, time_concurrent_runs) for _ in range(5)]
    parallel_seconds, serial_seconds, concurrent_seconds = map(median, zip(*rounds, strict=True))
    columns = {"Two independent runs": f"{2 * serial_seconds / concurrent_seconds:.2f}×"}
    return Result(task, parallel_seconds, "one thread", serial_seconds, columns)


def benchmark_threads(context: Context) -> Iterator[Result]:
    library = context.native
    for corpus in context.registry.load_text("imdb", "sogou3k"):
        timers = (partial(library.time_tfidf, make_c_corpus(corpus.documents, threads=count)) for count in (1, 2))
        yield compare_thread_counts(f"{corpus.name}, TF-IDF", *timers)
    for dataset in context.load_tfidf("20news", "sogou3k", "thucnews_titles"):
        timers = (partial(library.time_fit, dataset, FitOptions(threads=count)) for count in (1, 2))
        yield compare_thread_counts(f"{dataset.name}, {dataset.class_count} classes", *timers)
    for dataset in context.load_tfidf("imdb", "thucnews_titles"):
        timers = (partial(library.time_cross_validation, dataset, FitOptions(threads=count)) for count in (1, 2))
        yield compare_thread_counts(f"{dataset.name}, cross-validation", *timers)


def write_enlarged_corpus(dataset: TextDataset, path: Path, rotate_letters: bool) -> None:
    """Writes SCALE_FACTOR copies of `dataset`. With `rotate_letters`, each copy has its own vocabulary.

    Each row joins the halves of two documents that are adjacent in class order, so that no two rows are equal.
    """
    rows = sorted(zip(dataset.labels, dataset.documents, strict=True), key=lambda row: row[0])
    with path.open("w", encoding="utf-8") as file:
        for copy_index in range(SCALE_FACTOR):
            shift = copy_index if rotate_letters else 0
            rotation = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
            for (label, first), (_, second) in zip(rows, rows[copy_index:] + rows[:copy_index], strict=True):
                document = first[: len(first) // 2] + second[len(second) // 2 :]
                print(label, document.lower().translate(rotation), sep="\t", file=file)


def benchmark_scaling(context: Context) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as directory:
        data_path, model_path = Path(directory, "large.tsv"), Path(directory, "model.hs")
        dataset = context.registry.load_text("imdb")[0]
        base_seconds, base_megabytes = measure_training(context, dataset.path, model_path, 1)
        for description, rotate_letters in (("same vocabulary", False), ("new vocabulary", True)):
            write_enlarged_corpus(dataset, data_path, rotate_letters)
            seconds, megabytes = measure_training(context, data_path, model_path, 1)
            prefaulted_seconds, _ = measure_training(context, data_path, model_path, 1, 2 * megabytes)
            columns = {
                "Time ratio": f"{seconds / base_seconds:.1f}×",
                "Time ratio, prefaulted": f"{prefaulted_seconds / base_seconds:.1f}×",
                "Memory ratio": f"{megabytes / base_megabytes:.1f}×",
            }
            yield Result(f"{dataset.name} × {SCALE_FACTOR}, {description}", seconds, extra_columns=columns)
