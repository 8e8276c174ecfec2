"""Loads public data sets from a directory, or generates synthetic ones."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file, make_classification

FASHION_MNIST_DIRECTORY = Path("/usr/share/datasets/fashion-mnist")
MAX_SPARSE_DENSITY = 0.4  # A matrix with a larger fraction of nonzeros is stored as a dense array.
TOPIC_WORD_COUNT = 7.5  # The mean number of words in a generated document that depend on its class.
Array = NDArray[Any]
Matrix = Any  # A NumPy array or a SciPy CSR matrix.


@dataclass(frozen=True, eq=False)
class NumericDataset:
    name: str
    X: Matrix
    y: Array  # Class indices.

    @classmethod
    def from_labels(cls, name: str, X: Matrix, labels: Any) -> Self:
        """Encodes `labels` and selects one storage format for all libraries: dense, or CSR with 32-bit indices."""
        if sparse.issparse(X):
            X = sparse.csr_matrix(X)
            X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
            if X.nnz > MAX_SPARSE_DENSITY * X.shape[0] * X.shape[1]:
                X = X.toarray()
        return cls(name, X, np.unique(labels, return_inverse=True)[1].astype(np.int32))

    @property
    def class_count(self) -> int:
        return int(self.y.max()) + 1

    def compute_signs(self) -> Array:
        """Returns a column of ±1 for each one-vs-rest problem; two classes have one column."""
        positive_classes = [1] if self.class_count == 2 else range(self.class_count)
        return np.stack([np.where(self.y == k, 1.0, -1.0) for k in positive_classes], axis=1)

    def append_bias_column(self) -> "NumericDataset":
        """Returns a copy with a last column of ones."""
        ones = np.ones((len(self.y), 1))
        X = sparse.hstack([self.X, ones], format="csr") if sparse.issparse(self.X) else np.hstack([self.X, ones])
        return NumericDataset(self.name, X, self.y)


@dataclass(frozen=True, eq=False)
class TextDataset:
    name: str
    path: Path
    labels: list[str]
    documents: list[str]

    def load_test_split(self) -> "TextDataset":
        return read_text_dataset(self.path.with_name(f"{self.name}.test.tsv"))


@cache
def read_text_dataset(path: Path) -> TextDataset:
    rows = [line.split("\t", 1) for line in path.read_bytes().decode().split("\n")[:-1]]
    return TextDataset(path.name.split(".")[0], path, [row[0] for row in rows], [row[1] for row in rows])


@cache
def read_numeric_dataset(path: Path) -> NumericDataset:
    return NumericDataset.from_labels(path.name.removesuffix(".svm"), *load_svmlight_file(path))


def load_fashion_mnist(classes: tuple[int, ...] = tuple(range(10))) -> list[NumericDataset]:
    """Returns Fashion-MNIST with pixels in [0, 1], or an empty list if its Debian package is not installed."""
    if not FASHION_MNIST_DIRECTORY.exists():
        return []

    def read_idx_file(name: str, header_bytes: int) -> Array:
        content = gzip.decompress((FASHION_MNIST_DIRECTORY / f"train-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    pixels, labels = read_idx_file("images-idx3", 16), read_idx_file("labels-idx1", 8)
    selected = np.isin(labels, classes)
    name = "Fashion-MNIST" + ("" if len(classes) == 10 else f" {classes[0]} vs {classes[1]}")
    return [NumericDataset.from_labels(name, pixels.reshape(-1, 784)[selected] / 255, labels[selected])]


@dataclass(frozen=True)
class DatasetRegistry:
    """A directory with svm/NAME.svm, text/NAME.train.tsv and text/NAME.test.tsv.

    The load methods return the named data sets that exist, or all data sets if none of the names exists.
    """

    directory: Path

    def list_numeric_files(self) -> list[Path]:
        return [path for path in sorted(self.directory.glob("svm/*.svm")) if ".test." not in path.name]

    def load_numeric(self, *names: str) -> list[NumericDataset]:
        paths = self.list_numeric_files()
        selected = [path for path in paths if path.stem in names]
        return [read_numeric_dataset(path) for path in selected or paths]

    def load_text(self, *names: str) -> list[TextDataset]:
        paths = sorted(self.directory.glob("text/*.train.tsv"))
        selected = [path for path in paths if path.name.split(".")[0] in names]
        return [read_text_dataset(path) for path in selected or paths]


def generate_datasets(directory: Path) -> None:
    random = np.random.default_rng(1)
    for subdirectory in ("svm", "text"):
        (directory / subdirectory).mkdir(parents=True, exist_ok=True)
    shapes = ("tall", 20000, 50, 1), ("unscaled", 3000, 40, 1000), ("wide", 100, 5000, 1)
    for name, row_count, column_count, scale_ratio in shapes:
        X, y = make_classification(row_count, column_count, n_informative=20, flip_y=0.05, random_state=1)
        X *= np.geomspace(1, scale_ratio, column_count)
        dump_svmlight_file(X, y, str(directory / f"svm/{name}.svm"), zero_based=False)
    for name, class_count, length in (("two_topics", 2, 150), ("twelve_topics", 12, 150), ("twenty_intents", 20, 10)):
        for split in ("train", "test"):
            with (directory / f"text/{name}.{split}.tsv").open("w") as file:
                for label in random.integers(class_count, size=10000):
                    word_ids = (50000 ** random.random(length)).astype(int)
                    word_ids[random.random(length) < TOPIC_WORD_COUNT / length] += 100 * (label + 1)
                    print(f"c{label}", " ".join(f"w{word_id}" for word_id in word_ids), sep="\t", file=file)
