"""Formats results as Markdown tables."""

from statistics import median

from .timing import Result


def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def format_speedup(speedup: float | None) -> str:
    if speedup is None:
        return ""
    return f"{speedup:.{2 if speedup < 2 else 1 if speedup < 100 else 0}f}×"


def format_cells(result: Result) -> dict[str, str]:
    return {
        "Task": result.task,
        "halfspace": format_duration(result.seconds),
        "Baseline": result.baseline,
        "Baseline time": format_duration(result.baseline_seconds),
        "Speedup": format_speedup(result.speedup),
    } | result.extra_columns


def format_table(results: list[Result]) -> str:
    """Omits the columns that are empty in every row."""
    rows = [format_cells(result) for result in results]
    headers = list(dict.fromkeys(name for row in rows for name in row if any(other.get(name) for other in rows)))
    lines = [headers, ["---"] * len(headers), *([row.get(name, "") for name in headers] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def format_summary(results: list[Result]) -> str:
    speedups = [result.speedup for result in results if result.speedup]
    if len(speedups) < 2:
        return ""
    minimum, middle, maximum = (format_speedup(statistic(speedups)) for statistic in (min, median, max))
    return f"\n\nMedian speedup: {middle} (range {minimum} to {maximum})."
