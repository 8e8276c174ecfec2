#include "output/formatting.hpp"

#include <unicode/uchar.h>

#include <algorithm>

#include "input/strings.hpp"
#include "output/terminal.hpp"

namespace cli {
namespace {

std::size_t compute_display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto code_point = static_cast<UChar32>(pop_code_point(text).value_or('?'));
    const int east_asian_width = u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
    const auto category = static_cast<UCharCategory>(u_charType(code_point));
    if (category == U_NON_SPACING_MARK || category == U_ENCLOSING_MARK || category == U_FORMAT_CHAR) continue;
    width += east_asian_width == U_EA_WIDE || east_asian_width == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace

std::string format_significant(double value, int digit_count) {
  return std::format("{:.{}g}", value + 0.0, digit_count);  // Adding zero turns −0 into 0.
}

std::string format_percent(double fraction) { return std::format("{:.2f}%", 100 * fraction); }

std::string format_table(TextTable rows, std::size_t left_column_count) {
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] = halfspace::printable(row[k]);
      widths[k] = std::max(widths[k], compute_display_width(row[k]));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string padding(widths[k] - compute_display_width(row[k]), ' ');
      line += (k < left_column_count ? row[k] + padding : padding + row[k]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string format_json_line(const Json& json) {
  // nlohmann-json escapes only the C0 controls. The others can occur only inside strings.
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string escaped;
  escaped.reserve(text.size() + 1);
  for (std::string_view rest = text; !rest.empty();) {
    const char* const begin = rest.data();
    const char32_t code_point = pop_code_point(rest).value_or('?');
    if (halfspace::is_unsafe_to_display(code_point)) {
      escaped += std::format("\\u{:04x}", static_cast<unsigned>(code_point));
    } else {
      escaped.append(begin, rest.data());
    }
  }
  return escaped += '\n';
}

std::string format_summary(const Json& summary) {
  TextTable table;
  for (const auto& [key, value] : summary.items()) {
    if (value.is_structured()) continue;
    std::string name = key;
    std::ranges::replace(name, '_', ' ');
    table.push_back({name, value.is_string()         ? value.get<std::string>()
                           : value.is_number_float() ? format_significant(value)
                                                     : value.dump()});
  }
  return format_table(table, 2);
}

Json make_row_counts_json(const RowCounts& counts) {
  return {{"records", counts.records},
          {"headers", counts.headers},
          {"titles", counts.titles},
          {"empty", counts.empty}};
}

void print_row_counts(const std::string& file_name, const RowCounts& counts) {
  if (counts.headers + counts.titles + counts.empty == 0) return;
  print_note(std::format("{}: {} record(s), {} header row(s), {} title row(s), {} empty row(s)", file_name,
                         counts.records, counts.headers, counts.titles, counts.empty));
}

}  // namespace cli
