// Unicode-aware trimming and comparison of labels and column names.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

/// Removes the first code point of a non-empty `text` and returns it; or nothing for an invalid sequence.
std::optional<char32_t> pop_code_point(std::string_view& text);

bool is_valid_utf8(std::string_view text);

/// The byte length of the white space character at the start of `text`, or 0.
std::size_t get_space_length(std::string_view text);

std::string_view trim(std::string_view text);

std::string normalize_nfc(std::string_view text);

/// Ignores the case of ASCII letters only, which is cheap enough for every row.
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// Labels have the same key if they differ only in case, width, a final period or the spelling of an integer.
std::string make_label_key(std::string_view label);

/// Names have the same key if they differ only in case or width, or in spaces, hyphens and underscores.
std::string make_name_key(std::string_view name);

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> values);

/// Whether `text` is a usual spelling of a missing value, such as `?` or `NA`.
bool is_missing_value(std::string_view text);

}  // namespace cli
