// A decoded input whose beginning, or all of it, is held in memory so that it can be read more than once.
#pragma once

#include "input/decoder.hpp"

namespace cli {

class BufferedInput {
 public:
  /// Buffers enough of `source` for several complete lines, however long they are.
  BufferedInput(ByteSource source, std::string name, const InputOptions& options);

  /// Buffers the rest of the input.
  void buffer_all();

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] Index get_max_line_bytes() const { return max_line_bytes_; }
  [[nodiscard]] bool is_empty() const;
  /// The complete lines that are buffered.
  [[nodiscard]] std::string_view get_text() const;

  /// Reads `get_text()`, from the first line after --skip-lines, or from line 1 without `applies_skip_lines`.
  /// The reader is a view of this object.
  [[nodiscard]] LineReader read_buffered_lines(bool applies_skip_lines = true) const;
  /// Reads the whole input from the first line after --skip-lines, and takes ownership of the buffer.
  [[nodiscard]] LineReader read_all_lines() &&;

 private:
  [[nodiscard]] LineReader make_line_reader(ByteSource source, Index skipped_line_count) const;

  ByteSource source_;  // Empty once it has been read to its end.
  std::string name_;
  Index max_line_bytes_;
  Index skipped_line_count_;
  std::string buffer_;
};

}  // namespace cli
