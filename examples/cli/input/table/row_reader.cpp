#include "input/table/row_reader.hpp"

#include <csv.h>

#include <algorithm>

#include "input/strings.hpp"

namespace cli {
namespace {

constexpr unsigned char strict_csv_options = CSV_STRICT | CSV_REPALL_NL;

}  // namespace

Index count_filled_cells(const Row& row) { return std::ssize(row) - std::ranges::count(row, std::string()); }

bool are_rows_equal(RowView a, const Row& b) { return std::ranges::equal(a, b, equals_ignoring_case); }

RowReader::RowReader(LineReader lines, Dialect dialect, Index max_row_bytes)
    : lines_(std::move(lines)),
      dialect_(dialect),
      max_row_bytes_(max_row_bytes),
      parser_(std::make_unique<csv_parser>()) {
  lines_.set_record_marker({dialect.delimiter});
  csv_init(parser_.get(), strict_csv_options);
  csv_set_delim(parser_.get(), static_cast<unsigned char>(dialect.delimiter));
  csv_set_term_func(parser_.get(), [](unsigned char c) { return c == '\n' ? 1 : 0; });
  csv_set_blk_size(parser_.get(), std::size_t{1} << 20U);
}

RowReader::~RowReader() { csv_free(parser_.get()); }

std::optional<RowView> RowReader::read_row() {
  while (const auto line = lines_.read_line()) {
    first_line_ = lines_.get_line_number();
    cells_.clear();
    const bool has_quotes = dialect_.is_quoted && line->contains('"');
    has_quotes ? parse_quoted_row(*line) : split_line(*line);
    if ((has_quotes && cells_.size() == 1) || !std::ranges::all_of(cells_, &std::string_view::empty))
      return cells_;
    ++empty_row_count_;
  }
  return std::nullopt;
}

void RowReader::split_line(std::string_view line) {
  for (std::size_t end = 0; (end = line.find(dialect_.delimiter)) != std::string_view::npos;
       line.remove_prefix(end + 1))
    cells_.push_back(trim(line.substr(0, end)));
  cells_.push_back(trim(line));
}

void RowReader::parse_quoted_row(std::string_view line) {
  unquoted_cells_.clear();
  is_row_complete_ = false;
  for (Index row_bytes = std::ssize(line);; row_bytes += std::ssize(line) + 1) {
    if (row_bytes > max_row_bytes_) throw lines_.make_length_error(first_line_);
    feed_parser(line);
    feed_parser("\n");
    if (is_row_complete_) break;
    const auto next_line = lines_.read_line();
    if (!next_line)
      throw FileError(format_location() + ": a quotation mark opens a field and none closes it");
    line = *next_line;
  }
  cells_.assign(unquoted_cells_.begin(), unquoted_cells_.end());
}

void RowReader::feed_parser(std::string_view bytes) {
  const auto parse = [&](std::string_view part) {
    const auto on_cell = [](void* text, std::size_t size, void* reader) {
      static_cast<RowReader*>(reader)->unquoted_cells_.emplace_back(trim({static_cast<char*>(text), size}));
    };
    const auto on_row = [](int /*terminator*/, void* reader) {
      static_cast<RowReader*>(reader)->is_row_complete_ = true;
    };
    return csv_parse(parser_.get(), part.data(), part.size(), on_cell, on_row, this);
  };
  for (bytes.remove_prefix(parse(bytes)); !bytes.empty(); bytes.remove_prefix(parse(bytes))) {
    if (csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_->quoted != 0) {
      const std::string cause = lines_.get_line_number() == first_line_
                                    ? "text follows the one that closes it"
                                    : std::format("none closes it before line {}", lines_.get_line_number());
      throw FileError(
          std::format("{}: a quotation mark opens a field, and {}. Inside quotes, a quotation mark must be "
                      "doubled; --format lines turns quoting off",
                      format_location(), cause));
    }
    // Inside an unquoted field, as in 5" nail, a quotation mark can only be an ordinary character.
    csv_set_opts(parser_.get(), CSV_REPALL_NL);
    bytes.remove_prefix(parse(bytes.substr(0, 1)));
    csv_set_opts(parser_.get(), strict_csv_options);
  }
}

bool scan_rows(const BufferedInput& input, Dialect dialect, const std::function<bool(RowView, Index)>& visit,
               bool applies_skip_lines) {
  try {
    RowReader reader(input.read_buffered_lines(applies_skip_lines), dialect, input.get_max_line_bytes());
    for (auto row = reader.read_row(); row && visit(*row, reader.get_line_number());) row = reader.read_row();
    return true;
  } catch (const FileError&) {
    return false;
  }
}

}  // namespace cli
