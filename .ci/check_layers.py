"""Checks the dependency rules of the source tree, and prints each violation.

- A library header includes only headers of its own layer or a lower one.
- Except for the optional headers, the library includes only the standard library, Eigen and system headers.
- Code in examples/ uses no name from namespace detail.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent
LIBRARY_ROOT = REPOSITORY_ROOT / "include/halfspace"

OPTIONAL_HEADERS = {"icu_tokenizer.hpp", "mpi.hpp", "mpi_collectives.hpp"}
# From the lowest layer to the highest. An entry is a directory or a top-level header.
LAYERS = [
    {"base", "version.hpp"},
    {"simd", "parallel", "io"},
    {"matrix"},
    {"data"},
    {"objective"},
    {"model"},
    {"solvers"},
    {"train"},
    {"text", "table", "tfidf.hpp", "text_model.hpp"},
    {"eval"},
    {"serialization"},
    {"svm.hpp", "logistic.hpp", "perceptron.hpp", "kkt.hpp", "theory.hpp", "text_classifier.hpp"},
    {"halfspace.hpp"},
    OPTIONAL_HEADERS,
]
LAYER_INDICES = {component: index for index, components in enumerate(LAYERS) for component in components}

# The operating system and compiler headers that each component may include.
SYSTEM_HEADER_PATTERNS = {
    "base": r"sys/mman\.h|\w+intrin\.h",
    "simd": r"\w+intrin\.h|arm_neon\.h",
    "parallel": r"omp\.h|pthread\.h|unistd\.h|sys/\w+\.h",
    "io": r"fcntl\.h|unistd\.h|io\.h|sys/\w+\.h",
    "text": r"\w+intrin\.h",
}


def get_component(header: str) -> str:
    return header.split("/")[0]


def is_include_allowed(component: str, include: str) -> bool:
    if include.startswith("halfspace/"):
        included_layer = LAYER_INDICES.get(get_component(include.removeprefix("halfspace/")), len(LAYERS))
        return included_layer <= LAYER_INDICES[component]
    if component in OPTIONAL_HEADERS or re.fullmatch(r"(Eigen/)?\w+", include):
        return True
    return re.fullmatch(SYSTEM_HEADER_PATTERNS.get(component, ""), include) is not None


def find_matches(path: Path, pattern: str) -> Iterator[tuple[str, str]]:
    """Yields the source location and the first group of each line that matches `pattern`."""
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if match := re.search(pattern, line):
            yield f"{path.relative_to(REPOSITORY_ROOT)}:{line_number}", match[1]


def find_violations() -> Iterator[str]:
    for path in sorted(LIBRARY_ROOT.rglob("*.hpp")):
        component = get_component(path.relative_to(LIBRARY_ROOT).as_posix())
        if component not in LAYER_INDICES:
            yield f"{path.relative_to(REPOSITORY_ROOT)}: add {component} to LAYERS in .ci/check_layers.py"
            continue
        for location, include in find_matches(path, r'^\s*#\s*include [<"](.*?)[>"]'):
            if not is_include_allowed(component, include):
                yield f"{location}: {component} must not include {include}"
    for path in sorted((REPOSITORY_ROOT / "examples").rglob("*.[ch]pp")):
        for location, name in find_matches(path, r"(\bdetail::\w*|::detail\b)"):
            yield f"{location}: examples must use only the public API; found {name}"


if __name__ == "__main__":
    sys.exit("\n".join(find_violations()) or 0)
