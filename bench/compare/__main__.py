"""Benchmarks halfspace against other libraries and prints a table for each section. Run it through bench/run."""

import argparse
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from . import agreement, baselines, calibration, datasets, mpi, report, short_text, solvers, text
from .context import Context
from .library import Halfspace
from .timing import Result

LOSS_SECTIONS = {"hinge": "hinge", "squared-hinge": "squared hinge", "logistic": "logistic"}
SECTIONS: dict[str, Callable[[Context], Iterator[Result]]] = {
    **{section: partial(solvers.benchmark_binary, loss) for section, loss in LOSS_SECTIONS.items()},
    "classes": solvers.benchmark_multiclass,
    "wide": solvers.benchmark_wide,
    "unscaled": solvers.benchmark_unscaled,
    "smo": solvers.benchmark_smo,
    "perceptron": solvers.benchmark_perceptron,
    "tfidf": text.benchmark_tfidf,
    "job": text.benchmark_end_to_end,
    "subwords": short_text.benchmark_tfidf,
    "short-text": short_text.benchmark_end_to_end,
    "reading": text.benchmark_libsvm_reader,
    "threads": text.benchmark_threads,
    "scale": text.benchmark_scaling,
    "search": agreement.benchmark_search,
    "calibration": calibration.compare_calibration,
    "agreement": agreement.check_agreement,
    "mpi": mpi.benchmark_mpi,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--data", type=Path, help="a directory with svm/ and text/; default: generated data")
    parser.add_argument(
        "--only", default="", help="run solvers and pipelines only on data sets whose name contains this"
    )
    parser.add_argument("--vtext", type=Path, metavar="PYTHON", help="a Python 3.8 interpreter with vtext installed")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}; expected one of {', '.join(SECTIONS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    warnings.simplefilter("ignore")
    build_directory = arguments.build.resolve()
    data_directory = arguments.data or build_directory / "generated"
    if not arguments.data and not data_directory.exists():
        datasets.generate_datasets(data_directory)
    context = Context(
        registry=datasets.DatasetRegistry(data_directory),
        native=Halfspace(build_directory),
        portable=Halfspace(build_directory / "portable"),
        name_filter=arguments.only,
        vtext_python=arguments.vtext,
    )
    if missing := baselines.find_missing_baselines() + ["vtext (see --vtext)"] * (not arguments.vtext):
        print(f"Skipping the baselines that are not installed: {', '.join(missing)}.")
    results_directory = build_directory / "results"
    results_directory.mkdir(exist_ok=True)
    for section in arguments.sections or SECTIONS:
        results = []
        for result in SECTIONS[section](context):
            print(" | ".join(filter(None, report.format_cells(result).values())), file=sys.stderr, flush=True)
            results.append(result)
        if not arguments.only:
            (results_directory / f"{section}.json").write_text(json.dumps([asdict(result) for result in results]))
        summary = report.format_summary(results) if section in (*LOSS_SECTIONS, "classes") else ""
        print(f"\n## {section}\n\n{report.format_table(results)}{summary}", flush=True)


if __name__ == "__main__":
    main()
