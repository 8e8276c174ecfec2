// The little-endian fields and tagged sections of a model file, as docs/model-format.md defines them.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/base/buffer.hpp"
#include "halfspace/base/error.hpp"
#include "halfspace/serialization/crc32.hpp"

namespace halfspace::detail {

class FieldWriter {
 public:
  using WriteFields = std::function<void(FieldWriter&)>;

  /// With a null `stream` it only counts bytes.
  explicit FieldWriter(std::ostream* stream) : stream_(stream) {}

  void write_bytes(std::string_view bytes) {
    size_ += bytes.size();
    if (stream_ == nullptr) return;
    crc_ = compute_crc32(bytes, crc_);
    stream_->write(bytes.data(), std::ssize(bytes));
  }
  template <class T>
  void write_numbers(const T* values, Index count) {
    if constexpr (std::endian::native == std::endian::little) {
      write_bytes({reinterpret_cast<const char*>(values), to_size(count) * sizeof(T)});
    } else {
      for (const T value : std::span(values, to_size(count)))
        write_bytes(
            {std::bit_cast<std::array<char, sizeof(T)>>(convert_little_endian(value)).data(), sizeof(T)});
    }
  }
  template <class T>
  void write_number(T value) {
    write_numbers(&value, 1);
  }
  /// An enum, a `bool` or a `char`, as one byte.
  void write_byte(auto value) { write_number(static_cast<std::uint8_t>(value)); }
  void write_count(std::integral auto count) { write_number(static_cast<std::uint32_t>(count)); }
  void write_string(std::string_view text) {
    write_count(text.size());
    write_bytes(text);
  }
  void write_strings(const std::vector<std::string>& texts) {
    write_count(texts.size());
    for (const std::string& text : texts) write_string(text);
  }

  /// Writes the byte count of some fields, and then the fields. `write_fields` is first called only to count,
  /// so that a model is never copied into a buffer.
  void write_with_length(const WriteFields& write_fields) {
    FieldWriter counter(nullptr);
    write_fields(counter);
    write_number(counter.size_);
    if (stream_ == nullptr) {
      size_ += counter.size_;
    } else {
      write_fields(*this);
    }
  }
  void write_section(std::string_view tag, const WriteFields& write_fields) {
    write_bytes(tag);
    write_with_length(write_fields);
  }

  [[nodiscard]] std::uint32_t get_checksum() const { return crc_; }
  [[nodiscard]] std::uint64_t get_size() const { return size_; }

 private:
  std::ostream* stream_;
  std::uint64_t size_ = 0;
  std::uint32_t crc_ = 0;
};

/// Reads the fields in a range of a file's bytes. Every count is checked against the bytes that remain before
/// anything is allocated for it. Each function throws `FileError` on invalid content.
class FieldReader {
 public:
  /// Reads `file_bytes` from `offset` on. The bytes and `file_name` must outlive the reader.
  FieldReader(std::string_view file_name, std::string_view file_bytes, std::size_t offset,
              std::uint32_t format)
      : file_name_(file_name), bytes_(file_bytes), offset_(offset), format_(format) {}

  [[nodiscard]] std::uint32_t get_format() const { return format_; }
  [[nodiscard]] bool is_at_end() const { return offset_ == bytes_.size(); }

  template <class... Args>
  [[noreturn]] void throw_error(std::format_string<const Args&...> format, const Args&... args) const {
    throw FileError(
        std::format("{}: {}", file_name_, std::vformat(format.get(), std::make_format_args(args...))));
  }
  void check(bool condition, std::string_view cause) const {
    if (!condition) throw_error("corrupt model file: {} (before byte offset {})", cause, offset_);
  }
  void check_at_end() const { check(is_at_end(), "a section is longer than its fields"); }

  std::string_view read_bytes(std::uint64_t count, std::size_t item_bytes = 1) {
    check_count(count, item_bytes);
    const std::string_view bytes = bytes_.substr(offset_, to_size(count) * item_bytes);
    offset_ += bytes.size();
    return bytes;
  }
  template <class T>
  T read_number() {
    return load_little_endian<T>(read_bytes(sizeof(T)).data());
  }
  /// The count of the items that follow, each of which takes at least `min_item_bytes`.
  Index read_count(std::size_t min_item_bytes) {
    const auto count = read_number<std::uint32_t>();
    check_count(count, min_item_bytes);
    check(std::cmp_less(count, max_int), "a count exceeds the range of int");
    return count;
  }
  std::string_view read_string() { return read_bytes(to_size(read_count(1))); }
  std::vector<std::string> read_strings() {
    std::vector<std::string> texts;
    for (Index left = read_count(sizeof(std::uint32_t)); left > 0; --left) texts.emplace_back(read_string());
    return texts;
  }
  /// One byte, as an enum, `bool` or integer in [0, last].
  template <class Enum>
  Enum read_enum(Enum last) {
    const auto value = read_number<std::uint8_t>();
    check(value <= static_cast<int>(last), "an enumerator is out of range");
    return static_cast<Enum>(value);
  }

  /// Reads the byte size of the reals in all later calls of `read_matrix`.
  void read_real_size() {
    real_bytes_ = read_number<std::uint8_t>();
    check(real_bytes_ == sizeof(float) || real_bytes_ == sizeof(double), "the size of a real is not 4 or 8");
  }
  /// `rows` × `cols` reals, in the storage order of `Matrix`. `float` converts to `double`, but not the
  /// reverse.
  template <class Matrix>
  Matrix read_matrix(Index rows, Index cols) {
    using Scalar = Matrix::Scalar;
    if (real_bytes_ > sizeof(Scalar))
      throw_error("the model is of type double, and would lose digits as float");
    const char* bytes = read_bytes(to_size(rows * cols), real_bytes_).data();
    Matrix matrix(rows, cols);
    Scalar* values = matrix.data();
    advise_huge_pages(values, to_size(matrix.size()) * sizeof(Scalar));
    const bool has_same_type = real_bytes_ == sizeof(Scalar);
    for (std::size_t k = 0; k < to_size(matrix.size()); ++k) {
      values[k] = has_same_type ? load_little_endian<Scalar>(bytes + k * sizeof(Scalar))
                                : load_little_endian<float>(bytes + k * sizeof(float));
    }
    return matrix;
  }

  /// Reads a section's tag and length, and returns the tag and a reader of its fields.
  std::pair<std::string_view, FieldReader> read_section() {
    constexpr std::size_t tag_bytes = 4;
    const std::string_view tag = read_bytes(tag_bytes);
    const std::size_t length = read_bytes(read_number<std::uint64_t>()).size();
    return {tag, FieldReader(file_name_, bytes_.substr(0, offset_), offset_ - length, format_)};
  }

 private:
  void check_count(std::uint64_t count, std::size_t item_bytes) const {
    const std::size_t remaining = bytes_.size() - offset_;
    if (count <= remaining / item_bytes) return;
    throw_error("corrupt model file: the count {} at byte offset {} exceeds the {} bytes that remain", count,
                offset_, remaining);
  }

  std::string_view file_name_;
  std::string_view bytes_;
  std::size_t offset_;
  std::uint32_t format_;
  std::size_t real_bytes_ = sizeof(float);
};

}  // namespace halfspace::detail
