// Line-by-line input from a byte source, in memory proportional to the longest line.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "halfspace/base/buffer.hpp"
#include "halfspace/io/files.hpp"

namespace halfspace {

/// A line ends at LF or CR LF. A bare CR also ends a line if the input starts with CR line endings, or if
/// `set_record_marker` identifies the text after it as a record. A byte order mark is dropped from the start
/// of any line, because concatenated files have one each.
class LineReader {
 public:
  /// `name` identifies the input in error messages.
  LineReader(ByteSource source, std::string name, Index max_line_bytes)
      : source_(std::move(source)), name_(std::move(name)), max_line_bytes_(max_line_bytes) {}

  /// Supports mixed line endings: a bare CR ends a line if the text up to the next CR or LF contains
  /// `marker`. An empty marker makes every CR a line ending.
  void set_record_marker(std::string marker) { record_marker_ = std::move(marker); }

  /// The next line without its ending, valid until the next call; or nothing at the end of the input.
  std::optional<std::string_view> read_line() {
    if (pending_.empty() && !read_terminated_text()) return std::nullopt;
    std::string_view line = pending_.substr(0, find_inner_line_ending(pending_));
    pending_.remove_prefix(std::min<std::size_t>(line.size() + 1, pending_.size()));
    ++line_number_;
    if (std::ssize(line) > max_line_bytes_) throw make_length_error(line_number_);
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return line;
  }

  /// Whether `read_line` can return without blocking on the source.
  [[nodiscard]] bool has_buffered_line() const {
    return !pending_.empty() || get_unread().contains(terminator_);
  }
  /// The one-based number of the last line read.
  [[nodiscard]] Index get_line_number() const { return line_number_; }
  /// "NAME, line N", by default for the last line read.
  [[nodiscard]] std::string format_location(std::optional<Index> line_number = {}) const {
    return std::format("{}, line {}", name_, line_number.value_or(line_number_));
  }
  /// The error for a record that starts at `line_number` and is longer than `max_line_bytes`.
  [[nodiscard]] FileError make_length_error(Index line_number) const {
    return FileError(std::format("{}: the record is longer than the limit of {} bytes",
                                 format_location(line_number), max_line_bytes_),
                     ErrorCode::limit_exceeded, "max_line_bytes");
  }

 private:
  static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  static constexpr Index block_bytes = 1 << 18;

  [[nodiscard]] std::string_view get_unread() const {
    return {buffer_.data() + begin_, detail::to_size(end_ - begin_)};
  }

  /// Moves the text before the next terminator to `pending_`. Returns false at the end of the input.
  bool read_terminated_text() {
    std::size_t length = 0;
    for (std::size_t searched = 0;
         (length = get_unread().find(terminator_, searched)) == std::string_view::npos;) {
      searched = line_number_ == 0 && end_ == 0 ? 0 : get_unread().size();
      if (std::ssize(get_unread()) - 1 > max_line_bytes_) throw make_length_error(line_number_ + 1);
      if (!refill()) break;
    }
    if (get_unread().empty()) return false;
    pending_ = get_unread().substr(0, length);
    begin_ = std::min<Index>(begin_ + std::ssize(pending_) + 1, end_);
    if (terminator_ == '\r') {  // Then LF is the inner line ending, and CR LF must count once.
      if (!pending_.starts_with('\n')) return true;
      pending_.remove_prefix(1);
    } else if (pending_.ends_with('\r')) {
      pending_.remove_suffix(1);
    }
    return true;
  }

  /// The offset of the first line ending of the kind that is not `terminator_`, or `npos`.
  [[nodiscard]] std::size_t find_inner_line_ending(std::string_view text) const {
    if (terminator_ == '\r') return text.find('\n');
    if (!record_marker_) return std::string_view::npos;
    for (std::size_t offset = text.find('\r'); offset != std::string_view::npos;) {
      const std::size_t next = text.find('\r', offset + 1);
      if (text.substr(offset + 1, next - offset - 1).contains(*record_marker_)) return offset;
      offset = next;
    }
    return std::string_view::npos;
  }

  bool refill() {
    if (is_exhausted_) return false;
    const bool is_first_block = buffer_.empty();
    if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, detail::to_size(end_ - begin_));
    end_ -= std::exchange(begin_, 0);
    buffer_.resize(detail::to_size(std::max<Index>({block_bytes, end_ + end_ / 2, std::ssize(buffer_)})));
    const Index count = source_(buffer_.data() + end_, std::ssize(buffer_) - end_);
    end_ += count;
    is_exhausted_ = count == 0;
    // A CR in the last byte may be the start of CR LF.
    if (is_first_block && count > 1 && !get_unread().contains('\n') &&
        get_unread().find('\r') < detail::to_size(count - 1))
      terminator_ = '\r';
    return !is_exhausted_;
  }

  ByteSource source_;
  std::string name_;
  Index max_line_bytes_;
  std::optional<std::string> record_marker_;
  std::string buffer_;  // Not a Buffer, which an unoptimized build constructs byte by byte.
  Index begin_ = 0;     // The unread bytes are buffer_[begin_, end_).
  Index end_ = 0;
  std::string_view pending_;  // Lines that were read up to a terminator and are not yet returned.
  Index line_number_ = 0;
  char terminator_ = '\n';
  bool is_exhausted_ = false;
};

}  // namespace halfspace
