"""Compares the log-loss of calibrated probabilities with that of scikit-learn's CalibratedClassifierCV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from .agreement import vectorize_splits
from .context import Context
from .datasets import NumericDataset
from .timing import Result

Split = tuple[NumericDataset, NumericDataset]

# The file name, the delimiter (None for whitespace) and the first feature column. The label is the last column.
TABLES = [("mammography.csv", ",", 0), ("winequality-red.csv", ",", 0), ("glass.data", ",", 1), ("ecoli.data", None, 1)]
FOLD_COUNT = 5
MIN_CLASS_SIZE = 7  # CalibratedClassifierCV needs five training rows of each class.


def split_table(path: Path, delimiter: str | None, first_column: int) -> Iterator[Split]:
    """Yields the standardized training and test rows of each fold."""
    cells = np.loadtxt(path, dtype=str, delimiter=delimiter)
    _, labels, class_sizes = np.unique(cells[:, -1], return_inverse=True, return_counts=True)
    is_kept = class_sizes[labels] >= MIN_CLASS_SIZE
    X, y = cells[is_kept, first_column:-1].astype(float), np.unique(labels[is_kept], return_inverse=True)[1]
    for train_rows, test_rows in StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=1).split(X, y):
        scaler = StandardScaler().fit(X[train_rows])
        train, test = (
            NumericDataset(path.stem, sparse.csr_matrix(scaler.transform(X[rows])), y[rows].astype(np.int32))
            for rows in (train_rows, test_rows)
        )
        yield train, test


def compare_log_loss(context: Context, splits: list[Split]) -> Result:
    losses = []
    for train, test in splits:
        baseline = CalibratedClassifierCV(LinearSVC()).fit(train.X, train.y)
        predictions = context.native.predict_calibrated(train, test), baseline.predict_proba(test.X)
        losses.append([metrics.log_loss(test.y, values, labels=baseline.classes_) for values in predictions])
    loss, baseline_loss = np.mean(losses, axis=0)
    columns = {
        "Log-loss": f"{loss:.4f}",
        "Baseline log-loss": f"{baseline_loss:.4f}",
        "Ratio": f"{loss / baseline_loss:.3f}",
    }
    return Result(splits[0][0].name, extra_columns=columns)


def compare_calibration(context: Context) -> Iterator[Result]:
    for dataset in context.registry.load_text("thucnews_titles", "sms", "trec50", "tweet_emotion"):
        if context.name_filter in dataset.name:
            yield compare_log_loss(context, [vectorize_splits(dataset, 2)])
    for name, delimiter, first_column in TABLES:
        path = context.registry.directory / "tables" / name
        if path.exists() and context.name_filter in name:
            yield compare_log_loss(context, list(split_table(path, delimiter, first_column)))
