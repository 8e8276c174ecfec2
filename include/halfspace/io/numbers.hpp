// Correctly rounded, locale-independent conversion between decimal text and numbers.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "halfspace/base/error.hpp"

namespace halfspace {
namespace detail {

constexpr bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

/// Appends the digits at `cursor` to `number`, and returns their end. More than 19 digits in total overflow.
inline const char* read_digits(const char* cursor, const char* end, std::uint64_t& number) {
  for (; cursor != end && is_digit(*cursor); ++cursor)
    number = number * 10 + static_cast<unsigned>(*cursor - '0');
  return cursor;
}

/// Whether an unsigned decimal that is out of the range of `double` is too small rather than too large.
inline bool is_underflow(std::string_view text) {
  const std::string_view significand = text.substr(0, text.find_first_of("eE"));
  const std::string_view exponent_text = text.substr(significand.size());
  double exponent = 0;
  for (const char c : exponent_text) exponent = is_digit(c) ? 10 * exponent + (c - '0') : exponent;
  const auto point = static_cast<double>(std::min<std::size_t>(significand.find('.'), significand.size()));
  const auto first_nonzero = static_cast<double>(significand.find_first_not_of("0."));
  return point - first_nonzero + (exponent_text.contains('-') ? -exponent : exponent) < 0;
}

/// Reads a finite decimal number with an optional sign, and returns its end; or null if there is none. A
/// number that underflows is zero.
///
/// Short numbers without an exponent, which fill most data files, take Clinger's fast path inline. The
/// `parse_numbers` benchmark compares that with calling `std::from_chars` for all.
inline const char* read_number(const char* cursor, const char* end, double& value) {
  static constexpr auto powers_of_ten = [] {
    std::array<double, 20> powers{1};
    for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 10 * powers[k - 1];
    return powers;
  }();
  if (cursor == end) return nullptr;
  const bool is_negative = *cursor == '-';
  const char* const start = cursor + static_cast<int>(is_negative) + static_cast<int>(*cursor == '+');
  std::uint64_t digits = 0;
  const char* const point = read_digits(start, end, digits);
  const bool has_point = point != end && *point == '.';
  cursor = has_point ? read_digits(point + 1, end, digits) : point;
  const Index digit_count = cursor - start - (has_point ? 1 : 0);
  if (digit_count == 0) return nullptr;
  if (digit_count < std::ssize(powers_of_ten) && digits <= std::uint64_t{1} << 53U &&
      (cursor == end || (*cursor != 'e' && *cursor != 'E'))) {
    // Both operands are exact, so the quotient is correctly rounded.
    value = static_cast<double>(static_cast<std::int64_t>(digits));
    if (has_point) value /= powers_of_ten[to_size(cursor - point - 1)];
  } else {
    value = 0;
    const auto [stop, error] = std::from_chars(start, end, value);
    if (error != std::errc{} && !is_underflow({start, stop})) return nullptr;
    cursor = stop;
  }
  value *= 1 - 2 * static_cast<int>(is_negative);
  return cursor;
}

}  // namespace detail

/// The value of `text` if all of it is a finite decimal number.
inline std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const char* const end = text.data() + text.size();
  if (text.empty() || detail::read_number(text.data(), end, value) != end) return std::nullopt;
  return value;
}

/// The value of `text` if all of it is an integer, such as `7`, `+7` or `7.0`.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t integer = 0;
  const bool has_plus = text.size() > 1 && text[0] == '+' && detail::is_digit(text[1]);
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, integer);
  if (error == std::errc{} && stop == end) return integer;
  const std::optional<double> value = parse_number(text);
  if (!value || std::trunc(*value) != *value || std::abs(*value) >= 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

namespace detail {

/// The shortest text from which `parse_number` recovers a finite `value`. A few `float` values need the
/// digits of a `double`, because they are parsed as `double` and so rounded twice.
template <Real Scalar>
std::string format_round_trip(Scalar value) {
  std::string text = std::format("{}", value);
  if constexpr (std::same_as<Scalar, float>) {
    const double parsed = parse_number(text).value_or(0);
    if (std::abs(parsed) > (std::numeric_limits<float>::max)() || static_cast<float>(parsed) != value)
      return std::format("{}", double{value});
  }
  return text;
}

}  // namespace detail
}  // namespace halfspace
