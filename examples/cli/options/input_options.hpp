// The flags that describe DATA.
#pragma once

#include <halfspace/data/libsvm_parser.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

using halfspace::Index;

enum class Format { automatic, libsvm, lines, table, fasttext, document };

/// The handling of labels that differ but have the same `make_label_key`.
enum class SimilarLabels { reject, merge, keep };

struct InputOptions {
  Format format = Format::automatic;
  std::string encoding = "UTF-8";
  bool replace_invalid = false;
  std::optional<Index> skip_lines{};
  Index max_line_bytes = halfspace::LibsvmOptions().max_line_bytes;

  std::optional<char> delimiter{};
  std::optional<char> decimal_mark{};
  std::optional<bool> has_header{};
  std::string label_column{};  ///< Like the three lists below, a name or a number from 1.
  std::vector<std::string> text_columns{};
  std::vector<std::string> ignored_columns{};
  std::vector<std::string> kept_columns{};

  std::optional<Index> max_index{};
  std::optional<int> index_base{};

  bool literal_labels = false;
  SimilarLabels similar_labels = SimilarLabels::reject;
  Index max_classes = 2000;

  [[nodiscard]] Index get_max_index() const {
    return max_index.value_or(halfspace::LibsvmOptions().max_index);
  }
  [[nodiscard]] bool has_table_flags() const {
    return delimiter || decimal_mark || has_header || !label_column.empty() || !text_columns.empty() ||
           !ignored_columns.empty() || !kept_columns.empty();
  }
};

}  // namespace cli
