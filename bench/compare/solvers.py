"""Benchmarks of the solvers on feature matrices."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import Perceptron

from .baselines import LIBLINEAR_SOLVERS, FitFunction, is_installed, list_baselines, prepare_liblinear, prepare_libsvm
from .context import Context
from .datasets import NumericDataset, load_fashion_mnist
from .library import FitOptions, Halfspace
from .report import format_duration
from .timing import Result, make_timer, measure_medians
from .tolerance_search import MAX_SUBOPTIMALITY, ConvergenceResult, Objective, search_tolerance

# The timeout of one baseline fit is the larger of MIN_TIMEOUT seconds and TIMEOUT_FACTOR times halfspace's time.
MIN_TIMEOUT = 3.0
TIMEOUT_FACTOR = 20


def find_fastest_baselines(objective: Objective, timeout: float) -> list[ConvergenceResult]:
    """Returns the baselines that converge within twice the time of the fastest."""
    results: list[ConvergenceResult] = []
    for baseline in list_baselines(objective.dataset, objective.loss):
        if result := search_tolerance(baseline, objective, timeout):
            results.append(result)
            timeout = min(timeout, 1.5 * result.seconds)
    best_seconds = min((result.seconds for result in results), default=0)
    return [result for result in results if result.seconds < 2 * best_seconds + 1e-3]


def time_baseline_fit(fit: FitFunction, tolerance: float | None) -> float:
    return fit(tolerance)[0]


def time_verified_fit(
    library: Halfspace, dataset: NumericDataset, options: FitOptions, objective: Objective | None = None
) -> float:
    """Asserts that the fit converges and, if `objective` is given, that NumPy confirms its suboptimality."""
    result = library.fit(dataset, options)
    assert result.converged, f"{dataset.name} did not converge"
    assert objective is None or objective.compute_suboptimality(result.weights, False) <= 1.05 * MAX_SUBOPTIMALITY
    return result.seconds


def compare_with_fastest_baseline(context: Context, dataset: NumericDataset, loss: str) -> Result:
    options = FitOptions(loss)
    objective = Objective(context.native, dataset, loss)
    timeout = max(MIN_TIMEOUT, TIMEOUT_FACTOR * time_verified_fit(context.native, dataset, options, objective))
    candidates = find_fastest_baselines(objective, timeout)
    timers = [
        partial(time_verified_fit, library, variant, options)
        for library in (context.native, context.portable)
        for variant in (dataset, replace(dataset, X=dataset.X.astype(np.float32)))
    ]
    timers += [partial(time_baseline_fit, each.baseline.prepare_fit(), each.tolerance) for each in candidates]
    seconds = measure_medians(*timers)
    columns = dict(zip(("Float", "Portable", "Portable float"), map(format_duration, seconds[1:4]), strict=True))
    if is_installed("liblinear"):
        default_seconds, W = prepare_liblinear(dataset, LIBLINEAR_SOLVERS[loss][0])(None)
        percent = float(f"{100 * objective.compute_suboptimality(W, True):.2g}")
        columns["LIBLINEAR default"] = f"{format_duration(default_seconds)}, +{percent:,g}%"
    if not candidates:
        return Result(dataset.name, seconds[0], f"none within {format_duration(timeout)}", None, columns)
    baseline_seconds, name = min(zip(seconds[4:], (each.baseline.name for each in candidates), strict=True))
    return Result(dataset.name, seconds[0], name, baseline_seconds, columns)


def benchmark_binary(loss: str, context: Context) -> Iterator[Result]:
    datasets = [
        *context.registry.load_numeric(),
        *load_fashion_mnist((0, 6)),
        *context.load_tfidf("imdb", scikit_learn_defaults=True),
        *context.load_tfidf("imdb", "waimai_10k"),
    ]
    for dataset in context.filter_datasets(datasets):
        if dataset.class_count == 2:
            yield compare_with_fastest_baseline(context, dataset, loss)


def benchmark_multiclass(context: Context) -> Iterator[Result]:
    for dataset in context.load_tfidf("20news", "sogou3k", "thucnews_titles"):
        for loss in ("hinge", "squared hinge") if dataset.class_count >= 10 else ():
            yield replace(compare_with_fastest_baseline(context, dataset, loss), task=f"{dataset.name}, {loss}")


def benchmark_wide(context: Context) -> Iterator[Result]:
    X = np.random.default_rng(1).normal(size=(200, 10000))
    dataset = NumericDataset.from_labels("200 × 10,000, generated", X, X[:, :100].sum(axis=1) > 0)
    yield compare_with_fastest_baseline(context, dataset, "hinge")


def benchmark_unscaled(context: Context) -> Iterator[Result]:
    datasets = context.registry.load_numeric("german.numer", "svmguide1", "spambase", "satimage", "madelon")
    for dataset in context.filter_datasets(datasets):
        fit = prepare_liblinear(dataset, 3)
        seconds, baseline_seconds = measure_medians(
            partial(time_verified_fit, context.native, dataset, FitOptions()), partial(time_baseline_fit, fit, None)
        )
        suboptimality = Objective(context.native, dataset, "hinge").compute_suboptimality(fit(None)[1], True)
        columns = {"Baseline suboptimality": f"{suboptimality:.0%}"}
        yield Result(dataset.name, seconds, "LIBLINEAR -s 3, default", baseline_seconds, columns)


def benchmark_smo(context: Context) -> Iterator[Result]:
    datasets = context.filter_datasets(context.registry.load_numeric("a9a")[:1])
    for dataset in context.load_tfidf("20news", scikit_learn_defaults=True)[:1]:
        datasets.append(replace(dataset, y=(dataset.y == 0).astype(np.int32)))
    for dataset in datasets:
        objective = Objective(context.native, dataset, "hinge")
        # LIBSVM is slow, so the tolerance search has only four values.
        baseline_fits = map(prepare_libsvm(dataset), (0.1, 0.01, 0.001, 0.0001))
        baseline_seconds = next(
            seconds for seconds, W in baseline_fits if objective.compute_suboptimality(W, False) <= MAX_SUBOPTIMALITY
        )
        timer = partial(time_verified_fit, context.native, dataset, FitOptions(solver="smo"), objective)
        yield Result(dataset.name, measure_medians(timer)[0], "LIBSVM", baseline_seconds)


def compare_perceptrons(library: Halfspace, dataset: NumericDataset) -> Result:
    options = FitOptions("perceptron", max_epochs=5 if dataset.class_count > 2 else 10)
    # halfspace stops when it separates the classes, so scikit-learn gets the same number of epochs.
    options = replace(options, max_epochs=library.fit(dataset, options).epochs)
    baseline = Perceptron(max_iter=options.max_epochs, tol=None, shuffle=False)
    seconds, baseline_seconds = measure_medians(
        partial(library.time_fit, dataset, options), make_timer(partial(baseline.fit, dataset.X, dataset.y))
    )
    difference = "not compared: sparse"  # On sparse data, scikit-learn uses a smaller step for the bias.
    if isinstance(dataset.X, np.ndarray):
        expected = np.vstack([baseline.coef_.T, baseline.intercept_])
        difference = f"{np.abs(library.fit(dataset, options).weights - expected).max():.1g}"
    task = f"{dataset.name}, {options.max_epochs} epochs"
    return Result(task, seconds, "scikit-learn", baseline_seconds, {"Maximum weight difference": difference})


def benchmark_perceptron(context: Context) -> Iterator[Result]:
    datasets = [
        *context.load_tfidf("imdb", scikit_learn_defaults=True),
        *context.registry.load_numeric("a9a", "madelon"),
        *load_fashion_mnist(),
    ]
    for dataset in context.filter_datasets(datasets):
        yield compare_perceptrons(context.native, dataset)
