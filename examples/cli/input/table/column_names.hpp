// What a cell suggests by itself: a column name, or a sentence.
#pragma once

#include <string_view>

namespace cli {

enum class NameKind {
  unknown,
  label,
  text,
  identifier,
  generic,  ///< A usual column name that implies no role, such as `rating` or `title`.
};

NameKind classify_name(std::string_view cell);

/// Whether `cell` is too long for a column name, or ends like a sentence.
bool is_sentence(std::string_view cell);

}  // namespace cli
