// Numbers in table cells, with a decimal point or a decimal comma.
#pragma once

#include <halfspace/table/schema.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// The value of a cell under each decimal mark, if thousands separators are allowed. `1.200` has both.
struct NumberReadings {
  explicit NumberReadings(std::string_view cell);

  [[nodiscard]] std::optional<double> get_any() const { return with_point ? with_point : with_comma; }
  [[nodiscard]] bool is_ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }

  std::optional<double> with_point;
  std::optional<double> with_comma;
};

inline bool is_number(std::string_view cell) { return NumberReadings(cell).get_any().has_value(); }

/// The value of `cell` in a table of `schema`. Without thousands separators, the schema's decimal mark
/// decides only an ambiguous cell.
std::optional<double> parse_cell_number(std::string_view cell, const halfspace::TableSchema& schema);

/// Why `parse_cell_number` rejected `cell`, as the predicate of a sentence about its column.
std::string describe_invalid_number(std::string_view cell, const halfspace::TableSchema& schema);

}  // namespace cli
