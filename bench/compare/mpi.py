"""Benchmarks distributed training, with all MPI ranks on the local machine."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from .context import Context
from .datasets import read_numeric_dataset
from .library import FitOptions
from .timing import Result, run_process

SHARD_COUNT = 4
Report = dict[str, float]


def run_training(program: Path, rank_count: int, shards: list[Path]) -> Report:
    """Returns the program's report and the peak memory of its largest process."""
    os.environ |= dict.fromkeys(
        ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe"), "1"
    )
    result = run_process(["mpirun", "-n", rank_count, program, shards[0].with_name("model.hs"), *shards])
    report = {key: float(value) for key, value in map(str.split, result.output.splitlines()[1:])}
    return report | {"peak_megabytes": result.peak_megabytes}


def write_shards(directory: Path, lines: list[str]) -> list[Path]:
    shards = [directory / f"{index}.svm" for index in range(SHARD_COUNT)]
    for index, path in enumerate(shards):
        path.write_text("".join(lines[len(lines) * index // SHARD_COUNT : len(lines) * (index + 1) // SHARD_COUNT]))
    return shards


def format_communication(report: Report) -> dict[str, str]:
    return {
        "Iterations": f"{report['iterations']:.0f}",
        "Rounds": f"{report['rounds']:.0f}",
        "MB sent": f"{report['bytes'] / 1e6:.3g}",
    }


def measure_suboptimality(context: Context, program: Path, data_path: Path, directory: Path) -> Result:
    """Trains on 1, 2 and 4 ranks, with the rows in file order and sorted by class."""
    optimum = context.native.fit(read_numeric_dataset(data_path), FitOptions(tolerance=1e-8)).dual
    lines = data_path.read_text().splitlines(keepends=True)
    reports = [
        run_training(program, rank_count, write_shards(directory, ordered_lines))
        for ordered_lines in (lines, sorted(lines, key=lambda line: float(line.split()[0])))
        for rank_count in (1, 2, 4)
    ]
    suboptimality = max(report["primal"] / optimum - 1 for report in reports)
    columns = {"Maximum suboptimality": f"{suboptimality:.1e}"} | format_communication(reports[1])
    return Result(data_path.stem, reports[1]["seconds"], extra_columns=columns)


def measure_rank_scaling(program: Path, directory: Path) -> Result:
    random = np.random.default_rng(1)
    X = random.integers(-99, 100, size=(400_000, 100))
    y = np.where(X @ random.normal(size=100) + 300 * random.normal(size=len(X)) > 0, 1, -1)
    line_format = "%d " + " ".join(f"{column}:%d" for column in range(100)) + "\n"
    shards = write_shards(directory, [line_format % (label, *row) for label, row in zip(y, X.tolist(), strict=True)])
    reports: dict[int, list[Report]] = {1: [], 2: [], 4: []}
    for rank_count in (1, 2, 1, 2, 1, 2, 4):
        reports[rank_count].append(run_training(program, rank_count, shards))
    seconds = {rank_count: median(report["seconds"] for report in runs) for rank_count, runs in reports.items()}
    memory = " / ".join(f"{runs[0]['peak_megabytes']:.0f}" for runs in reports.values())
    columns = format_communication(reports[2][0]) | {"MB per rank with 1 / 2 / 4 ranks": memory}
    return Result("400,000 × 100, generated", seconds[2], "one rank", seconds[1], columns)


def benchmark_mpi(context: Context) -> Iterator[Result]:
    program = context.native.build_directory / "halfspace-mpi-train"
    if not shutil.which("mpirun") or not program.exists():
        return
    with tempfile.TemporaryDirectory() as directory:
        for path in context.registry.list_numeric_files():
            if path.stem in ("a9a", "spambase", "reuters_acq"):
                yield measure_suboptimality(context, program, path, Path(directory))
        yield measure_rank_scaling(program, Path(directory))
