"""Runs a baseline's text pipeline in a separate process. Usage: baseline_pipeline.py TOOL DATA MODEL THREADS

Prints the elapsed seconds, excluding interpreter startup and the conversion to fastText's file format. For vtext, it
times only the term counting of documents in memory. vtext has no wheels after Python 3.8, so this file must run on 3.8.
"""

from __future__ import annotations

import pickle
import random
import re
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from string import punctuation
from typing import Any

# Matches halfspace's default tokens in English and Chinese.
TOKEN_PATTERN = r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+(?:'[^\W_\u3400-\u9fff]+)*|\S"
FASTTEXT_LABEL_PREFIX = "__label__"


def make_word_pipeline(class_count: int) -> Any:
    """Has the n-grams and the loss of halfspace's default recipe for long documents."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=TOKEN_PATTERN)
    return make_pipeline(vectorizer, LinearSVC(loss="hinge" if class_count == 2 else "squared_hinge"))


def time_scikit_learn(data_path: Path, model_path: Path, make_pipeline: Callable[[int], Any]) -> float:
    """`make_pipeline` takes the number of classes."""
    make_pipeline(2)  # Imports scikit-learn, which is not timed.
    start = time.perf_counter()
    with data_path.open(encoding="utf-8", newline="\n") as lines:
        labels, documents = zip(*(line.split("\t", 1) for line in lines), strict=True)
    model_path.write_bytes(pickle.dumps(make_pipeline(len(set(labels))).fit(documents, labels)))
    return time.perf_counter() - start


def preprocess_for_fasttext(document: str) -> str:
    """Converts to lowercase and separates ASCII punctuation, because fastText splits only at whitespace."""
    return re.sub(f"([{re.escape(punctuation)}])", r" \1 ", document.strip().lower())


def time_fasttext(data_path: Path, model_path: Path, options: dict[str, float]) -> float:
    """`options` are passed to train_supervised. The rows are shuffled, because fastText reads them in file order."""
    import fasttext

    with data_path.open(encoding="utf-8", newline="\n") as lines:
        rows = [line.split("\t", 1) for line in lines]
    random.Random(1).shuffle(rows)
    converted_path = model_path.with_suffix(".txt")
    converted = (f"{FASTTEXT_LABEL_PREFIX}{label} {preprocess_for_fasttext(document)}\n" for label, document in rows)
    converted_path.write_text("".join(converted), encoding="utf-8")
    start = time.perf_counter()
    model: Any = fasttext.train_supervised(str(converted_path), verbose=0, **options)
    model.save_model(str(model_path))
    return time.perf_counter() - start


def time_vtext(data_path: Path) -> float:
    from vtext.vectorize import CountVectorizer

    with data_path.open(encoding="utf-8", newline="\n") as lines:
        documents = [line.split("\t", 1)[1] for line in lines]
    return min(timeit.repeat(lambda: CountVectorizer().fit_transform(documents), number=1, repeat=2))


def main() -> None:
    warnings.simplefilter("ignore")
    tool, data_path, model_path, threads = sys.argv[1:]
    if tool == "vtext":
        print(time_vtext(Path(data_path)))
    elif tool == "scikit-learn":
        print(time_scikit_learn(Path(data_path), Path(model_path), make_word_pipeline))
    else:
        print(time_fasttext(Path(data_path), Path(model_path), {"epoch": 25, "wordNgrams": 2, "thread": int(threads)}))


if __name__ == "__main__":
    main()
