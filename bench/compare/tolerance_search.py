"""Finds the largest tolerance at which a baseline is within MAX_SUBOPTIMALITY of the optimum of its own objective."""

import multiprocessing
import os
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np

from .baselines import Baseline
from .datasets import Array, NumericDataset
from .library import FitOptions, Halfspace

MAX_SUBOPTIMALITY = 1e-4
REFERENCE_TOLERANCE = 2e-6  # The relative duality gap of the fits that bound the optimum.
STEPS_PER_DECADE = 4
TOLERANCES = [float(f"{10 ** (-step / STEPS_PER_DECADE):.2g}") for step in range(-2, 45)]
LOSS_FUNCTIONS = {
    "hinge": lambda margin: np.maximum(0, 1 - margin),
    "squared hinge": lambda margin: np.maximum(0, 1 - margin) ** 2,
    "logistic": lambda margin: np.logaddexp(0, -margin),
}


class Objective:
    """The primal objective of one loss on one data set, evaluated in NumPy, with a free or a penalized bias."""

    def __init__(self, library: Halfspace, dataset: NumericDataset, loss: str) -> None:
        self.dataset = dataset
        self.loss = loss
        options = FitOptions(loss, tolerance=REFERENCE_TOLERANCE)
        free = library.fit(dataset, options)
        # A penalized bias is the weight of a column of ones.
        penalized = library.fit(dataset.append_bias_column(), replace(options, fit_bias=False))
        assert free.converged and penalized.converged, f"{dataset.name} did not reach a gap of {REFERENCE_TOLERANCE}"
        self.lower_bounds = {False: free.dual, True: penalized.dual}

    def compute_suboptimality(self, W: Array, penalizes_bias: bool) -> float:
        """Returns objective(W) / lower bound - 1."""
        margins = self.dataset.compute_signs() * (self.dataset.X @ W[:-1] + W[-1])
        value = np.sum((W if penalizes_bias else W[:-1]) ** 2) / 2 + LOSS_FUNCTIONS[self.loss](margins).sum()
        return float(value / self.lower_bounds[penalizes_bias] - 1)


@dataclass(frozen=True)
class ConvergenceResult:
    baseline: Baseline
    tolerance: float
    seconds: float


class FitMeasurement(NamedTuple):
    seconds: float
    suboptimality: float


def serve_fit_requests(baseline: Baseline, objective: Objective, connection: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    fit = baseline.prepare_fit()
    connection.send(None)
    while True:
        seconds, W = fit(connection.recv())
        connection.send(FitMeasurement(seconds, objective.compute_suboptimality(W, baseline.penalizes_bias)))


class BaselineProcess:
    """Runs a baseline in a child process, so that it can be killed after a timeout."""

    def __init__(self, baseline: Baseline, objective: Objective) -> None:
        self.connection, child_connection = multiprocessing.Pipe()
        arguments = baseline, objective, child_connection
        self.process = multiprocessing.get_context("fork").Process(target=serve_fit_requests, args=arguments)
        self.process.start()
        child_connection.close()
        self.connection.recv()

    def measure_fit(self, tolerance: float, timeout: float) -> FitMeasurement | None:
        """Returns None if the fit fails or times out. The wait includes time to evaluate the objective."""
        self.connection.send(tolerance)
        try:
            return self.connection.recv() if self.connection.poll(1.2 * timeout + 0.2) else None
        except EOFError:  # The child has exited and printed its error.
            return None

    def close(self) -> None:
        self.process.kill()
        self.process.join()


def search_tolerance(baseline: Baseline, objective: Objective, timeout: float) -> ConvergenceResult | None:
    """Divides the tolerance by 10 until the baseline converges, then tries the values within the last decade."""
    process = BaselineProcess(baseline, objective)
    try:
        result = None
        unconverged_seconds: list[float] = []
        for index in range(TOLERANCES.index(1), len(TOLERANCES), STEPS_PER_DECADE):
            measurement = process.measure_fit(TOLERANCES[index], timeout)
            if measurement is None:
                process.close()
                process = BaselineProcess(baseline, objective)
                break
            if measurement.suboptimality <= MAX_SUBOPTIMALITY:
                result = ConvergenceResult(baseline, TOLERANCES[index], measurement.seconds)
                break
            unconverged_seconds.append(measurement.seconds)
            is_too_slow = len(unconverged_seconds) > 1 and measurement.seconds > timeout
            # The total also stops a baseline that runs into an iteration limit for which it has no option.
            if is_too_slow or sum(unconverged_seconds) > 3 * timeout + 0.3:
                return None
        if not unconverged_seconds and not result:
            return None
        for tolerance in TOLERANCES[max(0, index - STEPS_PER_DECADE + 1) : index]:
            measurement = process.measure_fit(tolerance, timeout)
            if measurement is None:
                break
            if measurement.suboptimality <= MAX_SUBOPTIMALITY:
                return ConvergenceResult(baseline, tolerance, measurement.seconds)
        return result
    finally:
        process.close()
