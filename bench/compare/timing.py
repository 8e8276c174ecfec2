"""Time and memory measurement."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

# A measurement is repeated MIN_ROUNDS times unless its total exceeds MIN_ROUNDS_BUDGET seconds, then up to MAX_ROUNDS
# times while its total is below MAX_ROUNDS_BUDGET seconds.
MIN_ROUNDS, MIN_ROUNDS_BUDGET = 3, 3.0
MAX_ROUNDS, MAX_ROUNDS_BUDGET = 15, 0.3


@dataclass
class Result:
    """One row of a result table."""

    task: str
    seconds: float | None = None
    baseline: str = ""
    baseline_seconds: float | None = None
    extra_columns: dict[str, str] = field(default_factory=dict)

    @property
    def speedup(self) -> float | None:
        return self.baseline_seconds / self.seconds if self.baseline_seconds and self.seconds else None


class ProcessResult(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def time_call(function: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    value = function()
    return time.perf_counter() - start, value


def make_timer(function: Callable[[], Any]) -> Callable[[], float]:
    return lambda: time_call(function)[0]


def measure_medians(*timers: Callable[[], float]) -> list[float]:
    """Calls `timers` in interleaved rounds and returns the median seconds of each."""
    samples: list[list[float]] = [[] for _ in timers]
    for round_index in range(MAX_ROUNDS):
        budget = MIN_ROUNDS_BUDGET if round_index < MIN_ROUNDS else MAX_ROUNDS_BUDGET
        for timer, timer_samples in zip(timers, samples, strict=True):
            if sum(timer_samples) < budget:
                timer_samples.append(timer())
    return [median(timer_samples) for timer_samples in samples]


def run_process(command: Sequence[object], threads: int = 1) -> ProcessResult:
    """Runs `command` from a new interpreter, because a child process inherits the peak RSS of its parent."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1.024e-3)"
    )
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
    arguments = [sys.executable, "-S", "-c", launcher, *map(str, command)]
    process = subprocess.run(arguments, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    *output_lines, statistics_line = process.stdout.splitlines()
    seconds, peak_megabytes = map(float, statistics_line.split())
    return ProcessResult(seconds, peak_megabytes, "\n".join(output_lines))
