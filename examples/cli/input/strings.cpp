#include "input/strings.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <halfspace/io/numbers.hpp>
#include <halfspace/tfidf.hpp>

namespace cli {
namespace {

bool is_visible_ascii(char c) { return c > ' ' && c <= '~'; }

}  // namespace

std::optional<char32_t> pop_code_point(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 code_point = 0;
  U8_NEXT(bytes, length, text.size(), code_point);  // NOLINT: the findings are inside ICU's macro.
  text.remove_prefix(length);
  return code_point < 0 ? std::nullopt : std::optional(static_cast<char32_t>(code_point));
}

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!pop_code_point(text)) return false;
  }
  return true;
}

std::size_t get_space_length(std::string_view text) {
  if (text.empty() || is_visible_ascii(text[0])) return 0;
  constexpr char32_t byte_order_mark = 0xFEFF;
  std::string_view rest = text;
  const char32_t code_point = pop_code_point(rest).value_or(0);
  const bool is_space =
      code_point == byte_order_mark || u_isUWhiteSpace(static_cast<UChar32>(code_point)) != 0;
  return is_space ? text.size() - rest.size() : 0;
}

std::string_view trim(std::string_view text) {
  while (const std::size_t length = get_space_length(text)) text.remove_prefix(length);
  while (!text.empty() && !is_visible_ascii(text.back())) {
    std::size_t last = text.size() - 1;
    while (last > 0 && U8_IS_TRAIL(text[last])) --last;
    if (get_space_length(text.substr(last)) == 0) break;
    text = text.substr(0, last);
  }
  return text;
}

std::string normalize_nfc(std::string_view text) {
  std::string result;
  icu::StringByteSink sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (const auto* nfc = icu::Normalizer2::getNFCInstance(status))
    nfc->normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr, status);
  if (U_FAILURE(status) != 0)
    throw std::runtime_error(std::format("ICU normalization failed: {}", u_errorName(status)));
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  const auto to_lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : int{c}; };
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

std::string make_label_key(std::string_view label) {
  if (const auto integer = halfspace::parse_integer(label)) return std::to_string(*integer);
  if (label.size() > 1 && label.ends_with('.')) label.remove_suffix(1);
  return halfspace::fold_text(halfspace::printable(label));
}

std::string make_name_key(std::string_view name) {
  std::string key = halfspace::fold_text(halfspace::printable(trim(name)));
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> values) {
  return std::ranges::contains(values, text);
}

bool is_missing_value(std::string_view text) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"", "?", "na", "n/a", "#n/a", "nan", "null"},
      [&](std::string_view spelling) { return equals_ignoring_case(text, spelling); });
}

}  // namespace cli
