"""Compares halfspace's features, metrics and selected C with scikit-learn's."""

import json
import subprocess
import tempfile
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from .baseline_pipeline import TOKEN_PATTERN
from .context import Context
from .datasets import NumericDataset, TextDataset
from .library import FitOptions, make_c_corpus
from .timing import Result, time_call


def vectorize_splits(train: TextDataset, max_ngram: int) -> tuple[NumericDataset, NumericDataset]:
    test = train.load_test_split()
    vectorizer = TfidfVectorizer(ngram_range=(1, max_ngram), min_df=2, sublinear_tf=True, token_pattern=TOKEN_PATTERN)
    train_features = vectorizer.fit_transform(train.documents).sorted_indices()
    test_features = NumericDataset.from_labels(test.name, vectorizer.transform(test.documents), test.labels)
    return (
        NumericDataset.from_labels(train.name, train_features, train.labels),
        replace(test_features, y=np.searchsorted(np.unique(train.labels), test.labels).astype(np.int32)),
    )


def is_tokenized_identically(text: str) -> bool:
    """The libraries differ on marks, format characters and NFKC case folding that is not plain lowercasing."""
    if text.isascii():
        return True
    has_marks = any(unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") for character in text)
    return not has_marks and unicodedata.normalize("NFKC", text).casefold() == text.lower()


def compare_tfidf(context: Context, dataset: TextDataset, max_ngram: int) -> Result:
    documents = list(filter(is_tokenized_identically, dataset.documents))
    baseline = TfidfVectorizer(ngram_range=(1, max_ngram))
    expected = baseline.fit_transform(documents)
    actual, terms = context.native.compute_tfidf(make_c_corpus(documents, True, max_ngram))
    assert sorted(terms) == sorted(baseline.vocabulary_)
    difference = abs(actual - expected[:, [baseline.vocabulary_[term] for term in terms]]).max()
    task = f"{dataset.name}, TF-IDF, max_ngram {max_ngram}, {len(documents)} of {len(dataset.documents)} documents"
    return Result(task, extra_columns={"Maximum difference": f"{difference:.1g}"})


def compare_metrics(context: Context, dataset: TextDataset) -> Result:
    def run_program(*arguments: object) -> list[str]:
        command = [str(argument) for argument in (context.native.build_directory / "halfspace", *arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    test = dataset.load_test_split()
    with tempfile.TemporaryDirectory() as directory:
        model_path = Path(directory, "model.hs")
        run_program("train", dataset.path, "-o", model_path)
        actual = json.loads(run_program("evaluate", model_path, test.path, "--json")[0])
        predictions = [json.loads(line) for line in run_program("predict", model_path, test.path, "--json", "--top", 2)]
    predicted = [prediction["label"] for prediction in predictions]
    classes = [row["class"] for row in actual["per_class"]]
    assert metrics.confusion_matrix(test.labels, predicted, labels=classes).tolist() == actual["confusion"]
    per_class = metrics.precision_recall_fscore_support(test.labels, predicted, labels=classes, zero_division=0)
    pairs = [
        (actual["accuracy"], metrics.accuracy_score(test.labels, predicted)),
        (actual["micro_f1"], metrics.f1_score(test.labels, predicted, average="micro")),
    ]
    for name, expected in zip(("precision", "recall", "f1"), per_class, strict=False):
        pairs.append((actual[f"macro_{name}"], expected.mean()))
        pairs += zip((row[name] for row in actual["per_class"]), expected, strict=True)
    if len(classes) == 2:
        scores = [
            next(entry["score"] for entry in prediction["top"] if entry["label"] == classes[1])
            for prediction in predictions
        ]
        pairs.append((actual["roc_auc"], metrics.roc_auc_score(np.array(test.labels) == classes[1], scores)))
    difference = max(abs(first - second) for first, second in pairs)
    return Result(f"{dataset.name}, metrics", extra_columns={"Maximum difference": f"{difference:.1g}"})


def check_agreement(context: Context) -> Iterator[Result]:
    for dataset in context.registry.load_text("imdb", "r8"):
        yield from (compare_tfidf(context, dataset, max_ngram) for max_ngram in (1, 2))
        yield compare_metrics(context, dataset)


def benchmark_search(context: Context) -> Iterator[Result]:
    """Uses scikit-learn's default loss, the squared hinge, on which it is several times as fast as on the hinge."""
    grid = 2.0 ** np.arange(-3, 5)
    train, test = vectorize_splits(context.registry.load_text("20news")[0], 1)
    seconds, best_C = context.native.time_search(train, FitOptions("squared hinge"), grid)
    baseline_seconds, baseline = time_call(lambda: GridSearchCV(LinearSVC(), {"C": grid}, cv=5).fit(train.X, train.y))
    W = context.native.fit(train, FitOptions("squared hinge", C=best_C)).weights
    accuracy = np.mean((test.X @ W[:-1] + W[-1]).argmax(axis=1) == test.y)
    columns = {
        "Selection": f"C = {best_C:g}, {accuracy:.2%}",
        "Baseline selection": f"C = {baseline.best_params_['C']:g}, {baseline.score(test.X, test.y):.2%}",
    }
    yield Result(f"{train.name}, 5 folds × 8 values", seconds, "GridSearchCV", baseline_seconds, columns)
