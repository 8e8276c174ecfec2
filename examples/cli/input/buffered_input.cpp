#include "input/buffered_input.hpp"

#include <algorithm>
#include <limits>

#include "input/strings.hpp"

namespace cli {
namespace {

/// Moves up to `size` bytes from the start of `text` to `buffer`.
Index take_bytes(std::string_view& text, char* buffer, Index size) {
  const std::size_t count = text.copy(buffer, static_cast<std::size_t>(size));
  text.remove_prefix(count);
  return static_cast<Index>(count);
}

}  // namespace

BufferedInput::BufferedInput(ByteSource source, std::string name, const InputOptions& options)
    : source_(std::move(source)),
      name_(std::move(name)),
      max_line_bytes_(options.max_line_bytes),
      skipped_line_count_(options.skip_lines.value_or(0)) {
  constexpr Index step_bytes = 1 << 19;
  constexpr Index min_line_count = 20;
  const auto is_line_ending = [](char c) { return c == '\n' || c == '\r'; };
  Index line_count = 0;
  do {
    const Index old_size = std::ssize(buffer_);
    if (!read_at_least(source_, old_size + step_bytes, buffer_)) source_ = nullptr;
    line_count += std::count_if(buffer_.begin() + old_size, buffer_.end(), is_line_ending);
  } while (source_ && line_count < skipped_line_count_ + min_line_count &&
           std::ssize(buffer_) <= max_line_bytes_);
}

void BufferedInput::buffer_all() {
  if (source_) read_at_least(std::exchange(source_, nullptr), std::numeric_limits<Index>::max(), buffer_);
}

bool BufferedInput::is_empty() const { return !source_ && trim(buffer_).empty(); }

std::string_view BufferedInput::get_text() const {
  // An incomplete line that exceeds the limit is kept, so that reading it reports the limit.
  const std::size_t complete_size = buffer_.find_last_of("\r\n") + 1;
  const bool keeps_last_line = !source_ || std::cmp_greater(buffer_.size() - complete_size, max_line_bytes_);
  return std::string_view(buffer_).substr(0, keeps_last_line ? buffer_.size() : complete_size);
}

LineReader BufferedInput::read_buffered_lines(bool applies_skip_lines) const {
  return make_line_reader(
      [text = get_text()](char* buffer, Index size) mutable { return take_bytes(text, buffer, size); },
      applies_skip_lines ? skipped_line_count_ : 0);
}

LineReader BufferedInput::read_all_lines() && {
  auto storage = std::make_shared<const std::string>(std::move(buffer_));
  const auto source = [storage, text = std::string_view(*storage), rest = std::move(source_)](
                          char* buffer, Index size) mutable {
    return text.empty() && rest ? rest(buffer, size) : take_bytes(text, buffer, size);
  };
  return make_line_reader(source, skipped_line_count_);
}

LineReader BufferedInput::make_line_reader(ByteSource source, Index skipped_line_count) const {
  LineReader lines(std::move(source), name_, max_line_bytes_);
  for (Index count = 0; count < skipped_line_count && lines.read_line();) ++count;
  return lines;
}

}  // namespace cli
