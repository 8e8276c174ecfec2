"""The baseline libraries, each with every solver that it has for an objective, at C = 1 on one thread."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from .datasets import Array, NumericDataset
from .timing import time_call

# Takes a tolerance, or None for the library's default. Returns the seconds, and the weights with the bias last.
FitFunction = Callable[[float | None], tuple[float, Array]]
EstimatorFactory = Callable[..., Any]

MULTICORE_DIRECTORY = Path(sys.prefix) / "multicore"
MODULES = ["liblinear", "libsvm", "sklearnex", "rehline", "snapml", "cyanure", "fasttext"]
LIBLINEAR_SOLVERS = {"hinge": [3], "squared hinge": [1, 2], "logistic": [0, 7]}  # Values of -s; the default is first.
MAX_ITERATIONS = 1_000_000  # Replaces an estimator's iteration limit whenever a tolerance is given.
MAX_CHOLESKY_COLUMNS = 2000  # scikit-learn's newton-cholesky builds a dense Hessian.


@dataclass(frozen=True)
class Baseline:
    name: str
    penalizes_bias: bool
    prepare_fit: Callable[[], FitFunction]  # Converts the data, which is not timed.


def is_installed(module_name: str) -> bool:
    return importlib.util.find_spec(module_name) is not None


def find_missing_baselines() -> list[str]:
    missing = [name for name in MODULES if not is_installed(name)]
    return missing if MULTICORE_DIRECTORY.exists() else [*missing, "liblinear-multicore"]


@cache
def import_liblinear(multicore: bool) -> Any:
    """Both packages use the module name liblinear, so the multicore one is installed in a separate directory."""
    if not multicore:
        return importlib.import_module("liblinear.liblinearutil")
    spec = importlib.util.spec_from_file_location("multicore", MULTICORE_DIRECTORY / "liblinear/__init__.py")
    assert spec is not None
    sys.modules["multicore"] = importlib.util.module_from_spec(spec)
    return importlib.import_module("multicore.liblinearutil")


def prepare_liblinear(dataset: NumericDataset, solver: int, multicore: bool = False) -> FitFunction:
    module = import_liblinear(multicore)
    problem = module.problem(dataset.y.astype(float), sparse.csr_matrix(dataset.X))

    def fit(tolerance: float | None) -> tuple[float, Array]:
        flags = f"-q -B 1 -s {solver}" + (f" -e {tolerance}" if tolerance else "") + (" -m 1" if multicore else "")
        seconds, model = time_call(partial(module.train, problem, module.parameter(flags)))
        labels = np.array(model.get_labels())
        W = np.ctypeslib.as_array(model.w, (model.nr_feature + 1, 1 if len(labels) == 2 else len(labels))).copy()
        W = np.vstack([W[:-1], np.zeros((dataset.X.shape[1] - model.nr_feature, W.shape[1])), W[-1:]])
        return seconds, W * (1 if labels[0] == 1 else -1) if len(labels) == 2 else W[:, np.argsort(labels)]

    return fit


def prepare_libsvm(dataset: NumericDataset) -> FitFunction:
    module = importlib.import_module("libsvm.svmutil")
    problem = module.svm_problem(dataset.y.astype(float), sparse.csr_matrix(dataset.X))

    def fit(tolerance: float | None) -> tuple[float, Array]:
        flags = module.svm_parameter("-q -t 0 -m 2000" + (f" -e {tolerance}" if tolerance else ""))
        seconds, model = time_call(partial(module.svm_train, problem, flags))
        w = dataset.X[np.array(model.get_sv_indices()) - 1].T @ np.ravel(model.get_sv_coef())
        return seconds, np.append(w, -model.rho[0])[:, None] * (1 if model.get_labels()[0] == 1 else -1)

    return fit


def prepare_estimator(
    dataset: NumericDataset, factory: EstimatorFactory, bias_is_feature: bool = False, **limits: Any
) -> FitFunction:
    """For an estimator with scikit-learn's interface. `limits` apply except in the run at the default tolerance."""
    X = dataset.X
    y = dataset.compute_signs()[:, 0] if dataset.class_count == 2 else dataset.y

    def fit(tolerance: float | None) -> tuple[float, Array]:
        model = factory(tol=tolerance, **limits) if tolerance else factory()
        seconds, _ = time_call(partial(model.fit, X, y))
        W = model.coef_.toarray() if sparse.issparse(model.coef_) else np.asarray(model.coef_)
        W = W.T if dataset.class_count > 2 else W.reshape(-1, 1)
        W = np.pad(W, ((0, X.shape[1] - len(W)), (0, 0)))  # One library omits trailing all-zero columns.
        return seconds, W if bias_is_feature else np.vstack([W, np.ravel(model.intercept_)])

    return fit


def prepare_one_vs_rest(dataset: NumericDataset, factory: EstimatorFactory, **limits: Any) -> FitFunction:
    """For a binary estimator without a bias term."""
    X = dataset.append_bias_column().X
    binary_fits = [
        prepare_estimator(NumericDataset(dataset.name, X, signs > 0), factory, True, **limits)
        for signs in dataset.compute_signs().T
    ]

    def fit(tolerance: float | None) -> tuple[float, Array]:
        seconds, columns = zip(*(binary_fit(tolerance) for binary_fit in binary_fits), strict=True)
        return sum(seconds), np.hstack(columns)

    return fit


def import_factory(module_name: str, class_name: str, **options: Any) -> EstimatorFactory:
    return partial(getattr(importlib.import_module(module_name), class_name), **options)


def list_kernel_baselines(dataset: NumericDataset) -> Iterator[Baseline]:
    if is_installed("sklearnex"):
        factory = import_factory("sklearnex.svm", "SVC", kernel="linear", n_jobs=1)
        yield Baseline("intelex SVC", False, partial(prepare_estimator, dataset, factory))
    if is_installed("libsvm"):
        yield Baseline("LIBSVM", False, partial(prepare_libsvm, dataset))


def list_baselines(dataset: NumericDataset, loss: str) -> Iterator[Baseline]:
    """Yields the baselines that are usually fastest first, because the best time so far sets the next timeout."""
    row_count, column_count = dataset.X.shape
    is_binary = dataset.class_count == 2

    def make_baseline(
        name: str,
        penalizes_bias: bool,
        factory: EstimatorFactory,
        prepare_fit: Callable[..., FitFunction] = prepare_estimator,
    ) -> Baseline:
        return Baseline(name, penalizes_bias, partial(prepare_fit, dataset, factory, max_iter=MAX_ITERATIONS))

    for multicore in (False, True):
        for solver in LIBLINEAR_SOLVERS[loss]:
            if (MULTICORE_DIRECTORY.exists() and solver != 7) if multicore else is_installed("liblinear"):
                name = f"LIBLINEAR{' multicore' * multicore} -s {solver}"
                yield Baseline(name, True, partial(prepare_liblinear, dataset, solver, multicore))
    if loss == "logistic" and is_binary:
        for method in ["newton-cholesky"] * (column_count <= MAX_CHOLESKY_COLUMNS) + ["lbfgs", "newton-cg"]:
            yield make_baseline(f"scikit-learn {method}", False, partial(LogisticRegression, solver=method))
        if is_installed("sklearnex"):
            factory = import_factory("sklearnex.linear_model", "LogisticRegression", n_jobs=1)
            yield make_baseline("intelex", False, factory)
    elif loss != "logistic":
        yield make_baseline("scikit-learn", True, partial(LinearSVC, loss=loss.replace(" ", "_")))
    if is_installed("snapml"):
        if loss == "logistic":
            factory = import_factory("snapml", "LogisticRegression")
        else:
            factory = import_factory("snapml", "SupportVectorMachine", loss=loss.replace(" ", "_"))
        yield make_baseline("Snap ML", True, factory, prepare_one_vs_rest)
    if not is_binary:
        return
    if loss == "hinge":
        yield from list_kernel_baselines(dataset)
        if is_installed("rehline") and not sparse.issparse(dataset.X):
            factory = import_factory("rehline", "plqERM_Ridge", loss={"name": "svm"})
            yield make_baseline("ReHLine", True, factory, prepare_one_vs_rest)
    elif is_installed("cyanure"):
        loss_name, penalty = ("logistic", 1 / row_count) if loss == "logistic" else ("sqhinge", 0.5 / row_count)
        options = {"loss": loss_name, "lambda_1": penalty, "n_threads": 1, "verbose": False}
        yield make_baseline("Cyanure", False, import_factory("cyanure.estimators", "Classifier", **options))
