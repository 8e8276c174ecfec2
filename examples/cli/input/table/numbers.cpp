#include "input/table/numbers.hpp"

#include <algorithm>
#include <halfspace/io/numbers.hpp>

namespace cli {
namespace {

constexpr std::size_t group_digits = 3;

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }

/// Removes `separator` from `integer` if it precedes every group of three digits.
void remove_thousands_separator(std::string& integer, std::string_view separator) {
  const std::size_t first = integer.find(separator);
  const std::size_t first_digit = integer.find_first_not_of("+-");
  if (first == std::string::npos || first == first_digit || first > first_digit + group_digits ||
      integer[first_digit] == '0')
    return;
  std::string digits = integer.substr(0, first);
  for (std::string_view rest = std::string_view(integer).substr(first); !rest.empty();) {
    if (!rest.starts_with(separator)) return;
    const std::string_view group = rest.substr(separator.size(), group_digits);
    if (group.size() != group_digits || !std::ranges::all_of(group, is_ascii_digit)) return;
    digits += group;
    rest.remove_prefix(separator.size() + group_digits);
  }
  integer = digits;
}

std::optional<double> parse_with_mark(std::string_view cell, char decimal_mark, bool allows_separators) {
  constexpr std::size_t max_number_bytes = 400;
  constexpr std::string_view minus_sign = "\u2212";
  if (decimal_mark == '.' || !cell.contains('.')) {
    if (const auto value = halfspace::parse_number(cell)) return value;
  }
  if (cell.size() > max_number_bytes ||
      std::ranges::none_of(cell.substr(0, minus_sign.size() + 2), is_ascii_digit))
    return std::nullopt;
  const std::size_t mark = cell.find(decimal_mark);
  std::string text(cell.substr(0, mark));
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  if (allows_separators) {
    for (const char* separator : {".", ",", "'", " ", "\u00A0", "\u202F"})
      remove_thousands_separator(text, separator);
  }
  if (text.contains('.')) return std::nullopt;
  if (mark != std::string_view::npos) text.append(".").append(cell.substr(mark + 1));
  return halfspace::parse_number(text);
}

}  // namespace

NumberReadings::NumberReadings(std::string_view cell) : with_point(parse_with_mark(cell, '.', true)) {
  // Most cells have no comma, and no point that could be a thousands separator.
  const bool may_be_grouped = cell.size() > group_digits && cell[cell.size() - group_digits - 1] == '.';
  if (cell.contains(',') || may_be_grouped) {
    with_comma = parse_with_mark(cell, ',', true);
  } else if (!cell.contains('.')) {
    with_comma = with_point;
  }
}

std::optional<double> parse_cell_number(std::string_view cell, const halfspace::TableSchema& schema) {
  if (schema.decimal_mark) {
    const auto value = parse_with_mark(cell, *schema.decimal_mark, schema.has_thousands_separators);
    if (value || schema.has_thousands_separators) return value;
  }
  if (NumberReadings(cell).is_ambiguous()) return std::nullopt;
  return parse_with_mark(cell, cell.contains(',') ? ',' : '.', false);
}

std::string describe_invalid_number(std::string_view cell, const halfspace::TableSchema& schema) {
  if (cell.empty()) return "is empty, and missing numbers are not imputed";
  const char* cause = !is_number(cell) ? "is not a finite number"
                      : schema.has_thousands_separators
                          ? "does not have the decimal mark that --decimal specified"
                          : "may have a thousands separator. Specify the decimal mark with --decimal point "
                            "or --decimal comma";
  return std::format("holds {}, which {}", halfspace::quote_text(cell), cause);
}

}  // namespace cli
