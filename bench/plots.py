"""Draws the plots in docs/plots. Usage: plots.py RESULTS_DIRECTORY OUTPUT_DIRECTORY

A plot is drawn only if its input exists: convergence.json from bench-convergence, SECTION.json from bench/run, or
selection-NAME.tsv from the term_selection example.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, NullFormatter

Row = dict[str, Any]
DECIMAL_FORMATTER = FuncFormatter(lambda value, _: f"{value:,g}")
PERCEPTRON_AXIS_LABELS = {
    "rows": "rows (500 features)",
    "features": "features (1,000 rows)",
    "density": "density (5,000 × 5,000)",
    "margin": "margin (2,000 × 300)",
    "label_noise": "fraction of flipped labels (600 × 300)",
    "cache_size": "cache size, MiB (2,000 × 300)",
}
SECTION_TITLES = {
    "hinge": "SVM, hinge",
    "squared-hinge": "SVM, squared hinge",
    "logistic": "Logistic regression",
    "classes": "Ten or more classes",
    "tfidf": "TF-IDF",
    "job": "File to model; one prediction",
}


def read_convergence_results(results_directory: Path, prefix: str) -> dict[str, dict[str, list[Row]]]:
    """Groups the benchmarks named perceptron/PANEL/VALUE/FORM or svm/PANEL/SOLVER/VALUE by panel and series."""
    panels: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    path = results_directory / "convergence.json"
    for row in json.loads(path.read_text())["benchmarks"] if path.exists() else []:
        first, panel, third, fourth, *_ = row["name"].split("/")
        if first == prefix:
            value, series = (third, fourth) if prefix == "perceptron" else (fourth, third)
            panels[panel][series].append(row | {"value": value})
    return panels


def create_subplots(row_count: int, column_count: int, row_height: float = 3) -> tuple[Any, Any]:
    size = 3.8 * column_count, row_height * row_count
    figure, axes = plt.subplots(row_count, column_count, figsize=size, layout="constrained", squeeze=False)
    for axis in axes.flat:
        axis.grid(alpha=0.25)
        axis.spines[["top", "right"]].set_visible(False)
    return figure, axes


def set_log_scale(*axes: Any) -> None:
    for axis in axes:
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})
        axis.set_major_formatter(DECIMAL_FORMATTER)
        axis.set_minor_formatter(NullFormatter())


def plot_perceptron_forms(results_directory: Path, metric: str, unit: str) -> Any:
    results = read_convergence_results(results_directory, "perceptron")
    panels = {name: series for name, series in results.items() if name in PERCEPTRON_AXIS_LABELS}
    if not panels:
        return None
    figure, axes = create_subplots(2, 3)
    for axis, (name, series) in zip(axes.flat, panels.items(), strict=False):
        for form, rows in series.items():
            axis.plot([float(row["value"]) for row in rows], [row[metric] for row in rows], "o-", label=form)
        set_log_scale(axis.xaxis, axis.yaxis)
        axis.set(xlabel=PERCEPTRON_AXIS_LABELS[name], ylabel=unit)
    axes[0, 0].legend()
    return figure


def plot_solver_convergence(results_directory: Path) -> Any:
    panels = read_convergence_results(results_directory, "svm")
    if not panels:
        return None
    figure, axes = create_subplots(2, len(panels))
    for (bounds_axis, gap_axis), (name, series) in zip(axes.T, panels.items(), strict=True):
        optimum = min(row["primal"] for rows in series.values() for row in rows)
        for solver, all_rows in series.items():
            # After convergence, a higher iteration limit gives the same fit.
            gaps = [row["gap"] for row in all_rows]
            rows = all_rows[: gaps.index(min(gaps)) + 1]
            times = [row["real_time"] for row in rows]
            (line,) = bounds_axis.plot(times, [row["primal"] / optimum for row in rows], ".-", label=solver)
            bounds_axis.plot(times, [row["dual"] / optimum for row in rows], ".--", color=line.get_color())
            gap_axis.semilogy(times, [max(row["gap"], 1e-9) for row in rows], ".-")
        bounds_axis.set(title=name, ylim=(0, 2), ylabel="primal (—), dual (- -) / optimum")
        gap_axis.set(xlabel="ms", ylabel="certified relative gap")
        gap_axis.sharex(bounds_axis)
        set_log_scale(bounds_axis.xaxis)
    axes[0, 0].legend()
    return figure


def plot_speedups(results_directory: Path) -> Any:
    paths = {title: results_directory / f"{section}.json" for section, title in SECTION_TITLES.items()}
    paths = {title: path for title, path in paths.items() if path.exists()}
    if not paths:
        return None
    figure, axes = create_subplots(2, 3, 3.4)
    figure.set_figwidth(14)
    for axis, (title, path) in zip(axes.flat, paths.items(), strict=False):
        rows = [row for row in json.loads(path.read_text()) if row["baseline_seconds"]][::-1]
        speedups = [row["baseline_seconds"] / row["seconds"] for row in rows]
        names = [row["task"] + " (fastText)" * (row["baseline"] == "fastText") for row in rows]
        bars = axis.barh(names, [speedup - 1 for speedup in speedups], left=1)
        axis.bar_label(bars, [f"{speedup:.{int(speedup < 20)}f}×" for speedup in speedups], padding=2, fontsize=8)
        set_log_scale(axis.xaxis)
        axis.set(title=title, xlim=(min(1, 0.7 * min(speedups)), 2.5 * max(speedups)))
        axis.tick_params(labelsize=8)
    figure.supxlabel("speedup over the baseline")
    return figure


def plot_term_selection(path: Path) -> Any:
    with path.open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    trainers, selectors = (list(dict.fromkeys(row[key] for row in rows)) for key in ("trainer", "selector"))
    metric_labels = {"accuracy": "accuracy, %", "macro_f1": "macro-F1, %"}
    figure, axes = create_subplots(2, len(trainers), 2.7)
    for column, trainer in zip(axes.T, trainers, strict=True):
        for axis, (metric, label) in zip(column, metric_labels.items(), strict=True):
            for selector in selectors:
                series = [row for row in rows if (row["trainer"], row["selector"]) == (trainer, selector)]
                term_counts = [int(row["terms"]) for row in series]
                axis.plot(term_counts, [100 * float(row[metric]) for row in series], "o-", label=selector)
            set_log_scale(axis.xaxis)
            axis.set(ylim=(0, 100), ylabel=label)
        column[0].set_title(trainer)
        column[1].set_xlabel("vocabulary size")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def main() -> None:
    results_directory, output_directory = map(Path, sys.argv[1:])
    figures = {
        "perceptron-time": plot_perceptron_forms(results_directory, "real_time", "ms"),
        "perceptron-memory": plot_perceptron_forms(results_directory, "MiB", "MiB"),
        "solvers": plot_solver_convergence(results_directory),
        "speedup": plot_speedups(results_directory),
    }
    figures |= {path.stem: plot_term_selection(path) for path in results_directory.glob("selection-*.tsv")}
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        if figure is not None:
            output_path = output_directory / f"{name}.png"
            figure.savefig(output_path, dpi=80)
            print(output_path)


if __name__ == "__main__":
    main()
