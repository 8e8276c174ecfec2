// Numbers, aligned tables and JSON as text that is safe for a terminal.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "input/record_reader.hpp"

namespace cli {

std::string format_significant(double value, int digit_count = 6);
std::string format_percent(double fraction);

using TextTable = std::vector<std::vector<std::string>>;
/// Aligns the cells by their display width: the first `left_column_count` columns to the left, the others to
/// the right.
std::string format_table(TextTable rows, std::size_t left_column_count = 1);

using Json = nlohmann::ordered_json;
/// One line, in which every code point that `halfspace::is_unsafe_to_display` is escaped.
std::string format_json_line(const Json& json);
/// The scalar members of an object, one on each line.
std::string format_summary(const Json& summary);

Json make_row_counts_json(const RowCounts& counts);
/// Prints the counts on standard error, unless every row is a record.
void print_row_counts(const std::string& file_name, const RowCounts& counts);

}  // namespace cli
