#!/usr/bin/env python3
"""Generates include/halfspace/text/unicode/tables.hpp, with one table for each tokenizer version.

Usage: generate_unicode_tables.py UCD_DIRECTORY > include/halfspace/text/unicode/tables.hpp

Version 1 is read from the Unicode Character Database 15.0 in UCD_DIRECTORY (/usr/share/unicode in Debian 12's
unicode-data package). Version 2 is read from the packages unicodedata2 and regex, pinned in .ci/requirements.txt.
Saved models depend on these tables: after a release, add a version instead of changing one.
"""

import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import regex  # type: ignore[import-untyped, unused-ignore]
import unicodedata2

UNICODE_VERSIONS = ("15.0.0", "18.0.0")
CODE_POINT_COUNT = 0x110000
BLOCK_SIZE = 128
FIRST_MAPPING = 256
# The enumerators of detail::CharacterKind.
SPACE, WORD, UNSPACED, SYMBOL, MARK, PICTOGRAPH, EMOJI_EXTENDER, REGIONAL_INDICATOR = range(8)
# The scripts and line-breaking classes that are written without spaces between words.
UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Bopomofo")
UNSPACED_LINE_BREAKS = ("SA", "ID", "CJ")
HANGUL_VOWELS_AND_FINALS = [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]
ALL_CHARACTERS = "".join(map(chr, range(CODE_POINT_COUNT)))


@dataclass
class Database:
    """Character properties by code point."""

    categories: dict[int, str]
    combining_classes: dict[int, int]
    unspaced: set[int]
    decompositions: dict[int, list[int]]  # Canonical, one level.
    mappings: dict[int, list[int]]  # NFKC_Casefold, with the overrides of the tokenizer version.
    compositions: set[tuple[int, int, int]]  # First, second, composite.
    kind_overrides: dict[int, int] = field(default_factory=dict)

    def decompose(self, code_points: Iterable[int]) -> list[int]:
        return [
            part
            for point in code_points
            for part in (self.decompose(self.decompositions[point]) if point in self.decompositions else [point])
        ]

    def get_kind(self, code_point: int) -> int:
        if code_point in self.kind_overrides:
            return self.kind_overrides[code_point]
        category = self.categories.get(code_point, "Cn")
        if category[0] == "Z" or category in ("Cc", "Cf"):
            return SPACE
        if category[0] == "M":
            return MARK
        if category[0] not in "LN":
            return SYMBOL
        return UNSPACED if code_point in self.unspaced and category != "Nd" else WORD


def read_records(path: Path) -> Iterator[tuple[range, list[str]]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if data := line.partition("#")[0].strip():
            span, *fields = (value.strip() for value in data.split(";"))
            first, _, last = span.partition("..")
            yield range(int(first, 16), int(last or first, 16) + 1), fields


def read_property(path: Path) -> dict[int, str]:
    return {point: fields[0] for span, fields in read_records(path) for point in span}


def parse_code_points(text: str) -> list[int]:
    return [int(number, 16) for number in text.split()]


def parse_canonical_decompositions(fields: Iterable[tuple[int, str]]) -> dict[int, list[int]]:
    return {point: parse_code_points(text) for point, text in fields if text and not text.startswith("<")}


def load_version_1(directory: Path) -> Database:
    derived = directory / "DerivedNormalizationProps.txt"
    if f"-{UNICODE_VERSIONS[0]}.txt" not in derived.read_text(encoding="utf-8").partition("\n")[0]:
        sys.exit(f"{derived} is not from Unicode {UNICODE_VERSIONS[0]}")
    decompositions = parse_canonical_decompositions(
        (span.start, fields[4]) for span, fields in read_records(directory / "UnicodeData.txt")
    )
    mappings = {ord("’"): [ord("'")]}
    excluded: set[int] = set()
    for span, fields in read_records(derived):
        if fields[0] == "NFKC_CF":
            mappings.update(dict.fromkeys(span, parse_code_points(fields[1])))
        elif fields[0] == "Full_Composition_Exclusion":
            excluded.update(span)
    combining_classes = read_property(directory / "extracted/DerivedCombiningClass.txt")
    scripts, line_breaks = read_property(directory / "Scripts.txt"), read_property(directory / "LineBreak.txt")
    return Database(
        categories=read_property(directory / "extracted/DerivedGeneralCategory.txt"),
        combining_classes={point: int(value) for point, value in combining_classes.items()},
        unspaced={point for point, value in scripts.items() if value in UNSPACED_SCRIPTS}
        | {point for point, value in line_breaks.items() if value in UNSPACED_LINE_BREAKS},
        decompositions=decompositions,
        mappings=mappings,
        compositions={(pair[0], pair[1], point) for point, pair in decompositions.items() if point not in excluded},
    )


def find_code_points(pattern: str) -> set[int]:
    return set(map(ord, regex.findall(pattern, ALL_CHARACTERS, flags=regex.VERSION1)))


def compute_nfkc_casefold(text: str, ignored: set[int]) -> str:
    """Applies NFKC, full case folding and the removal of `ignored` until the text is stable (UAX #44)."""
    flags = regex.FULLCASE | regex.IGNORECASE | regex.UNICODE
    # regex leaves I and İ to its Turkic matching rules. Both become i here.
    result = regex._regex.fold_case(flags, unicodedata2.normalize("NFKC", text)).replace("I", "i").replace("İ", "i")
    result = unicodedata2.normalize("NFKC", "".join(c for c in result if ord(c) not in ignored))
    return text if result == text else compute_nfkc_casefold(result, ignored)


def load_version_2() -> Database:
    if unicodedata2.unidata_version != UNICODE_VERSIONS[1]:
        sys.exit(f"unicodedata2 has Unicode {unicodedata2.unidata_version}; expected {UNICODE_VERSIONS[1]}")
    assigned = find_code_points(r"[^\p{Cn}\p{Co}\p{Cs}]")
    categories = {point: unicodedata2.category(chr(point)) for point in assigned}
    if "Cn" in categories.values() or any(unicodedata2.category(chr(p)) != "Cn" for p in find_code_points(r"\p{Cn}")):
        sys.exit("regex and unicodedata2 have different versions of Unicode")

    # Vowel marks, cantillation marks and tatweel are optional. Madda and hamza (U+0653 to U+0655) form letters.
    optional = find_code_points(r"[[\p{Mn}&&[\p{scx=Arabic}\p{sc=Hebrew}]]\u0640--[\u0653-\u0655]]")
    ignored = find_code_points(r"\p{Default_Ignorable_Code_Point}") | optional
    mappings = {point: list(map(ord, compute_nfkc_casefold(chr(point), ignored))) for point in assigned | ignored}
    for point, mapping in mappings.items():
        if ord("⁄") in mapping[1:]:  # 1½ is not 11⁄2.
            mapping.insert(0, ord(" "))
        elif chr(point) in "™℠№℡℻🅪🅫🅬":  # As letters, these would join the adjacent word.
            mapping[:] = [point]
    mappings |= {ord("’"): [ord("'")], ord("\N{ZERO WIDTH SPACE}"): [ord(" ")]}

    decompositions = parse_canonical_decompositions(
        (point, unicodedata2.decomposition(chr(point))) for point in assigned if not 0xAC00 <= point <= 0xD7A3
    )
    unspaced = [rf"\p{{sc={name}}}" for name in UNSPACED_SCRIPTS] + [rf"\p{{lb={n}}}" for n in UNSPACED_LINE_BREAKS]
    return Database(
        categories=categories,
        combining_classes={point: unicodedata2.combining(chr(point)) for point in assigned},
        unspaced=find_code_points(f"[{''.join(unspaced)}]"),
        decompositions=decompositions,
        mappings=mappings,
        compositions={
            (pair[0], pair[1], point)
            for point, pair in decompositions.items()
            if unicodedata2.normalize("NFC", chr(point)) == chr(point)
        },
        kind_overrides=dict.fromkeys(find_code_points(r"\p{Extended_Pictographic}"), PICTOGRAPH)
        | dict.fromkeys(find_code_points(r"\p{Emoji_Modifier}"), EMOJI_EXTENDER)
        | dict.fromkeys(find_code_points(r"\p{Regional_Indicator}"), REGIONAL_INDICATOR),
    )


class TableBuilder:
    """Builds two-stage lookup tables. The versions share equal blocks, properties and mappings."""

    def __init__(self) -> None:
        self.block_indices: list[int] = []
        self.blocks: dict[tuple[int, ...], int] = {}
        self.properties: dict[int, int] = {}
        self.mappings: list[int] = []
        self.mapping_entries: dict[tuple[int, ...], int] = {}

    def add_entry(self, database: Database, code_point: int, composes_backward: bool) -> int:
        mapping = tuple(database.decompose(database.mappings.get(code_point, [code_point])))
        if mapping == (code_point,):
            combining_class = database.combining_classes.get(code_point, 0)
            properties = database.get_kind(code_point) | composes_backward << 3 | combining_class << 8
            return self.properties.setdefault(properties, len(self.properties))
        if mapping not in self.mapping_entries:
            self.mapping_entries[mapping] = FIRST_MAPPING + len(self.mappings)
            self.mappings.extend((len(mapping), *mapping))
        return self.mapping_entries[mapping]

    def add_version(self, database: Database) -> None:
        seconds = {second for _, second, _ in database.compositions} | set(HANGUL_VOWELS_AND_FINALS)
        for first in range(0, CODE_POINT_COUNT, BLOCK_SIZE):
            points = range(first, first + BLOCK_SIZE)
            block = tuple(self.add_entry(database, point, point in seconds) for point in points)
            self.block_indices.append(self.blocks.setdefault(block, len(self.blocks)))
        assert len(self.properties) <= FIRST_MAPPING and FIRST_MAPPING + len(self.mappings) < 1 << 16


def format_array(comment: str, element_type: str, name: str, values: Iterable[int]) -> str:
    numbers = textwrap.fill(", ".join(map(str, values)), 150).replace(" ", "")
    return f"/// {comment}\ninline constexpr {element_type} {name}[] = {{\n{numbers}}};\n"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    databases = [load_version_1(Path(sys.argv[1])), load_version_2()]
    builder = TableBuilder()
    for database in databases:
        builder.add_version(database)
    assert all(database.compositions <= databases[-1].compositions for database in databases)
    arrays = [
        format_array(
            "For each tokenizer version, `block_count` indices of blocks in `entries`.",
            "std::uint16_t",
            "block_indices",
            builder.block_indices,
        ),
        format_array(
            "An index into `properties`, or `first_mapping` plus an index into `mappings`.",
            "std::uint16_t",
            "entries",
            (value for block in builder.blocks for value in block),
        ),
        format_array(
            "Bits 0 to 2: the kind. Bit 3: composes with an earlier character. Bits 8 to 15: the combining class.",
            "std::uint16_t",
            "properties",
            builder.properties,
        ),
        format_array(
            "A length, then the decomposed mapping of a code point.", "char32_t", "mappings", builder.mappings
        ),
        format_array(
            "First << 42 | second << 21 | their composite, ascending.",
            "std::uint64_t",
            "compositions",
            sorted(first << 42 | second << 21 | composite for first, second, composite in databases[-1].compositions),
        ),
    ]
    body = "\n".join(arrays)
    versions = ", ".join(f'"{version}"' for version in UNICODE_VERSIONS)
    print(f"""// Generated by cmake/generate_unicode_tables.py. Do not edit.
// From the Unicode Character Database, copyright Unicode, Inc.: https://www.unicode.org/license.txt.
#pragma once

#include <cstdint>

// clang-format off
// NOLINTBEGIN
namespace halfspace::detail::unicode {{

/// The Unicode version of each tokenizer version, from 1.
inline constexpr const char* versions[] = {{{versions}}};
inline constexpr unsigned block_size = {BLOCK_SIZE};
inline constexpr unsigned block_count = {CODE_POINT_COUNT // BLOCK_SIZE};
inline constexpr unsigned first_mapping = {FIRST_MAPPING};

{body}
}}  // namespace halfspace::detail::unicode
// NOLINTEND
// clang-format on""")


if __name__ == "__main__":
    main()
