#include "input/labels.hpp"

#include <algorithm>

#include "input/strings.hpp"

namespace cli {

void throw_label_error(std::string_view location, std::string_view cause) {
  throw FileError(std::format("{}: {}. To accept it as a class, pass --literal-labels", location, cause));
}

void check_label(const RecordReader& reader, std::string_view label,
                 std::span<const std::string> accepted_labels) {
  if ((!label.empty() && halfspace::printable(label) == label) ||
      std::ranges::contains(accepted_labels, label))
    return;
  throw_label_error(reader.format_location(),
                    label.empty()
                        ? "the label is empty"
                        : std::format("the label {} contains a control character", quote_text(label)));
}

ClassLookup::ClassLookup(const std::vector<std::string>& classes) {
  for (int index = 0; const std::string& name : classes) {
    index_by_key_.emplace(make_label_key(name), index);
    index_by_name_.emplace(name, index++);
  }
}

std::optional<int> ClassLookup::find_index(std::string_view label) const {
  auto match = index_by_name_.find(label);
  if (match == index_by_name_.end()) match = index_by_name_.find(normalize_nfc(label));
  if (match != index_by_name_.end()) return match->second;
  const std::string key = make_label_key(label);
  return index_by_key_.count(key) == 1 ? std::optional(index_by_key_.find(key)->second) : std::nullopt;
}

}  // namespace cli
