// Validation of labels, and lookup of a class by its label.
#pragma once

#include <map>

#include "input/record_reader.hpp"

namespace cli {

inline constexpr std::string_view fasttext_prefix = "__label__";

/// Tables that were converted from fastText's format keep the prefix too.
inline std::string_view remove_fasttext_prefix(std::string_view label) {
  return label.substr(label.starts_with(fasttext_prefix) ? fasttext_prefix.size() : 0);
}

/// Throws `FileError` with `cause`, and names --literal-labels. Every caller accepts the label under that
/// flag.
[[noreturn]] void throw_label_error(std::string_view location, std::string_view cause);

/// Rejects the label of the reader's last record if it is empty or contains a control character, unless it is
/// one of `accepted_labels`.
void check_label(const RecordReader& reader, std::string_view label,
                 std::span<const std::string> accepted_labels = {});

/// Finds a class by its name or, if only one class matches, by another spelling.
class ClassLookup {
 public:
  explicit ClassLookup(const std::vector<std::string>& classes);
  [[nodiscard]] std::optional<int> find_index(std::string_view label) const;

 private:
  std::map<std::string, int, std::less<>> index_by_name_;
  std::multimap<std::string, int> index_by_key_;
};

}  // namespace cli
