"""ctypes bindings for c_api.cpp."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_double, c_ssize_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from .datasets import Array, Matrix, NumericDataset

# In the order of the enumerators of Objective and halfspace::Solver.
OBJECTIVES = ["hinge", "squared hinge", "logistic", "perceptron"]
SOLVERS = ["automatic", "smo"]


def declare_fields(field_type: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, field_type) for name in names.split()]


class CMatrix(Structure):
    _fields_ = (
        declare_fields(c_ssize_t, "row_count column_count")
        + declare_fields(c_void_p, "values column_indices row_offsets labels")
        + declare_fields(c_ssize_t, "single_precision")
    )


class CFitOptions(Structure):
    _fields_ = [
        *declare_fields(c_ssize_t, "objective solver threads fit_bias max_epochs"),
        *declare_fields(c_double, "C tolerance"),
    ]


class CCorpus(Structure):
    _fields_ = (
        declare_fields(c_ssize_t, "document_count")
        + declare_fields(c_char_p, "bytes")
        + declare_fields(POINTER(c_ssize_t), "offsets")
        + declare_fields(c_ssize_t, "scikit_learn_defaults max_ngram threads subwords")
    )


@dataclass(frozen=True)
class FitOptions:
    objective: str = "hinge"
    solver: str = "automatic"
    threads: int = 1
    fit_bias: bool = True
    max_epochs: int = 1
    C: float = 1
    tolerance: float = 1e-4

    def to_c(self) -> Any:
        enumerators = OBJECTIVES.index(self.objective), SOLVERS.index(self.solver)
        return byref(CFitOptions(*enumerators, self.threads, self.fit_bias, self.max_epochs, self.C, self.tolerance))


@dataclass(frozen=True)
class FitResult:
    seconds: float
    converged: bool
    dual: float
    epochs: int
    weights: Array  # One column per scorer; the last row is the bias.


def get_address(array: Array) -> c_void_p:
    assert array.flags.c_contiguous
    return c_void_p(array.ctypes.data)


def make_c_matrix(dataset: NumericDataset) -> Any:
    X = dataset.X
    arrays = map(get_address, (X.data, X.indices, X.indptr)) if sparse.issparse(X) else (get_address(X), None, None)
    return byref(CMatrix(*X.shape, *arrays, get_address(dataset.y), X.dtype == np.float32))


def make_c_corpus(
    documents: list[str],
    scikit_learn_defaults: bool = False,
    max_ngram: int = 2,
    threads: int = 1,
    subwords: bool = False,
) -> Any:
    encoded = [document.encode() for document in documents]
    offsets = (c_ssize_t * (len(encoded) + 1))(0, *np.cumsum([len(document) for document in encoded]))
    return byref(CCorpus(len(encoded), b"".join(encoded), offsets, scikit_learn_defaults, max_ngram, threads, subwords))


class Halfspace:
    """One build of the library."""

    def __init__(self, build_directory: Path) -> None:
        self.build_directory = build_directory
        self.library = ctypes.CDLL(str(build_directory / "bench-c-api.so"))

    def time_call(self, function_name: str, *arguments: Any) -> float:
        """Calls a function of c_api.cpp and returns the seconds that it reports."""
        function = getattr(self.library, function_name)
        function.restype = c_double
        seconds = float(function(*arguments))
        if seconds < 0:
            raise RuntimeError(f"{function_name} failed; its error message is on stderr")
        return seconds

    def fit(self, dataset: NumericDataset, options: FitOptions) -> FitResult:
        scorer_count = 1 if dataset.class_count == 2 else dataset.class_count
        output = np.zeros(3 + (dataset.X.shape[1] + 1) * scorer_count)
        seconds = self.time_call("time_fit", make_c_matrix(dataset), options.to_c(), get_address(output))
        return FitResult(seconds, bool(output[0]), output[1], int(output[2]), output[3:].reshape(-1, scorer_count))

    def time_fit(self, dataset: NumericDataset, options: FitOptions) -> float:
        return self.fit(dataset, options).seconds

    def time_cross_validation(self, dataset: NumericDataset, options: FitOptions) -> float:
        return self.time_call("time_cross_validation", make_c_matrix(dataset), options.to_c())

    def time_search(self, dataset: NumericDataset, options: FitOptions, grid: Array) -> tuple[float, float]:
        """Returns the seconds and the best C in `grid`."""
        best_C = c_double()
        arguments = make_c_matrix(dataset), options.to_c(), get_address(grid), c_ssize_t(len(grid)), byref(best_C)
        return self.time_call("time_search", *arguments), best_C.value

    def predict_calibrated(self, train: NumericDataset, test: NumericDataset) -> Array:
        """Fits a calibrated SVM on `train` and returns its class probabilities for `test`."""
        output = np.zeros((train.class_count, len(test.y)))
        arguments = make_c_matrix(train), FitOptions().to_c(), make_c_matrix(test), get_address(output)
        self.time_call("time_calibration", *arguments)
        return output.T

    def time_tfidf(self, corpus: Any) -> float:
        return self.time_call("time_tfidf", corpus, None)

    def compute_tfidf(self, corpus: Any) -> tuple[Matrix, list[str]]:
        """Returns the feature matrix and the vocabulary."""
        results = []

        def copy_result(matrix_pointer: Any, terms_address: int, terms_length: int) -> None:
            matrix = matrix_pointer.contents
            offsets = np.frombuffer(ctypes.string_at(matrix.row_offsets, 4 * (matrix.row_count + 1)), np.int32).copy()
            values = np.frombuffer(ctypes.string_at(matrix.values, 8 * int(offsets[-1]))).copy()
            indices = np.frombuffer(ctypes.string_at(matrix.column_indices, 4 * int(offsets[-1])), np.int32).copy()
            X = sparse.csr_matrix((values, indices, offsets), shape=(matrix.row_count, matrix.column_count))
            results.append((X, ctypes.string_at(terms_address, terms_length).decode().split("\n")[:-1]))

        callback = ctypes.CFUNCTYPE(None, POINTER(CMatrix), c_void_p, c_ssize_t)(copy_result)
        self.time_call("time_tfidf", corpus, callback)
        return results[0]
