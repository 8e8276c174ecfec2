// The base of the formats that have one record on each line and no columns.
#pragma once

#include "input/decoder.hpp"

namespace cli {

class LineRecordReader : public RecordReader {
 public:
  explicit LineRecordReader(LineReader lines)
      : lines_(std::move(lines)), counts_{.titles = lines_.get_line_number()} {}

  std::optional<Record> read_record() final {
    while (const auto line = lines_.read_line()) {
      const std::optional<Record> record = parse_line(*line);
      ++(record ? counts_.records : counts_.empty);
      if (record) return record;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::string format_location() const final { return lines_.format_location(); }
  [[nodiscard]] RowCounts get_row_counts() const final { return counts_; }
  [[nodiscard]] bool has_buffered_record() const final { return lines_.has_buffered_line(); }

 private:
  /// Nothing for a line without a record.
  virtual std::optional<Record> parse_line(std::string_view line) = 0;

  LineReader lines_;
  RowCounts counts_;
};

}  // namespace cli
