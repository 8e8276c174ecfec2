// The frame around a model file's body: magic number, format, length and checksum.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "halfspace/io/files.hpp"
#include "halfspace/serialization/fields.hpp"

namespace halfspace::detail {

inline constexpr std::string_view model_magic = "\x89HALFSP\n";
inline constexpr std::uint32_t current_model_format = 2;

/// Returns the number of bytes written.
inline std::uint64_t write_frame(std::ostream& stream, const FieldWriter::WriteFields& write_body,
                                 std::uint32_t format = current_model_format) {
  FieldWriter out(&stream);
  out.write_bytes(model_magic);
  out.write_number(format);
  out.write_with_length(write_body);
  out.write_number(out.get_checksum());
  return out.get_size();
}

/// One frame in memory, with its checksum verified.
class Frame {
 public:
  /// Reads no byte past the frame. `name` identifies the source in error messages.
  Frame(const ByteSource& source, std::string name) : name_(std::move(name)) {
    const bool has_header = read_until(source, header_bytes);
    FieldReader header(name_, get_bytes(), model_magic.size(), 0);
    if (!get_bytes().starts_with(model_magic)) header.throw_error("not a halfspace model file");
    if (!has_header) header.throw_error("truncated model file: it ends inside the header");
    format_ = header.read_number<std::uint32_t>();
    if (format_ > current_model_format) {
      header.throw_error("the model format is {}, and this version of halfspace reads formats 1 to {}",
                         format_, current_model_format);
    }
    const auto body_bytes = header.read_number<std::uint64_t>();
    header.check(format_ > 0 && body_bytes < max_body_bytes, "the header is invalid");

    body_end_ = header_bytes + static_cast<Index>(body_bytes);
    if (!read_until(source, body_end_ + checksum_bytes)) {
      header.throw_error("truncated model file: it has {} bytes; expected {}", bytes_.size(),
                         body_end_ + checksum_bytes);
    }
    if (compute_crc32(get_bytes().substr(0, to_size(body_end_))) !=
        load_little_endian<std::uint32_t>(&bytes_[body_end_]))
      header.throw_error("corrupt model file: the checksum does not match");
  }

  /// The reader is a view of this frame.
  [[nodiscard]] FieldReader make_body_reader() const {
    return {name_, get_bytes().substr(0, to_size(body_end_)), header_bytes, format_};
  }

 private:
  static constexpr Index header_bytes = model_magic.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);
  static constexpr Index checksum_bytes = sizeof(std::uint32_t);
  static constexpr std::uint64_t max_body_bytes = std::uint64_t{1} << 48U;

  [[nodiscard]] std::string_view get_bytes() const { return {bytes_.data(), to_size(bytes_.size())}; }

  /// The buffer grows in proportion to the bytes that arrive, because the header's length is not yet
  /// verified.
  bool read_until(const ByteSource& source, Index size) {
    constexpr Index growth_factor = 8;
    constexpr Index min_growth_bytes = 1 << 20;
    for (Index filled = bytes_.size(); filled < size; filled = bytes_.size()) {
      bytes_.resize(std::min<Index>(size, growth_factor * filled + min_growth_bytes));
      bytes_.resize(filled + source(&bytes_[filled], bytes_.size() - filled));
      if (bytes_.size() == filled) return false;
    }
    return true;
  }

  std::string name_;
  Buffer<char> bytes_;
  std::uint32_t format_ = 0;
  Index body_end_ = 0;
};

}  // namespace halfspace::detail
