// Reading and writing matrices in the LIBSVM format.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "halfspace/data/labels.hpp"
#include "halfspace/data/libsvm_parser.hpp"
#include "halfspace/io/atomic_file.hpp"
#include "halfspace/io/lines.hpp"
#include "halfspace/matrix/sparse_rows_builder.hpp"

namespace halfspace {

template <Real Scalar>
struct LibsvmData {
  SparseRows<Scalar> X;
  std::vector<std::int64_t> y;
};

namespace detail {

/// Concatenates the rows of several inputs.
template <Real Scalar>
class LibsvmCollector {
 public:
  /// `total_bytes` is the size of all the inputs, or 0 if that is unknown.
  LibsvmCollector(const LibsvmOptions& options, double total_bytes)
      : parser_(options, (std::numeric_limits<Scalar>::max)()),
        max_line_bytes_(options.max_line_bytes),
        column_count_(options.features.value_or(0)),
        total_bytes_(total_bytes) {}

  void read_stream(std::istream& stream, const std::string& name) {
    LineReader lines(make_byte_source(stream, name), name, max_line_bytes_);
    lines.set_record_marker("");
    while (const auto line = lines.read_line()) {
      bytes_read_ += static_cast<double>(line->size()) + 1;
      const auto has_row = parser_.parse(*line);
      if (!has_row) throw add_location(has_row.error(), lines.format_location());
      if (*has_row) add_row(lines);
    }
  }

  LibsvmData<Scalar> build() { return {builder_.build(column_count_), std::move(labels_)}; }

 private:
  void add_row(const LineReader& lines) {
    const std::string_view text = parser_.get_label();
    const auto label = parse_integer(text);
    if (!label) throw add_location(make_label_error(text), lines.format_location());
    labels_.push_back(*label);
    const auto columns = parser_.get_columns();
    builder_.add_row(columns, parser_.get_values());
    if (!columns.empty()) column_count_ = std::max<Index>(column_count_, columns.back() + 1);

    // Extrapolating the entry count from a prefix of the input avoids repeated reallocation.
    constexpr double prefix_bytes = 1e5;
    constexpr double safety_factor = 1.2;
    if (bytes_read_ < prefix_bytes || total_bytes_ == 0) return;
    const double entries_per_byte = static_cast<double>(builder_.get_entry_count()) / bytes_read_;
    builder_.reserve(static_cast<Index>(safety_factor * entries_per_byte * std::exchange(total_bytes_, 0)));
  }

  static FileError make_label_error(std::string_view label) {
    if (label.empty()) return FileError("the row has no label");
    return FileError(std::format("the label {} is not an integer{}", quote_text(label),
                                 label.contains(',') ? "; a row cannot have several labels" : ""));
  }

  LibsvmParser parser_;
  Index max_line_bytes_;
  Index column_count_;
  double total_bytes_;
  double bytes_read_ = 0;
  SparseRowsBuilder<Scalar> builder_;
  std::vector<std::int64_t> labels_;
};

}  // namespace detail

/// Throws `FileError` with the line and the token if the input is invalid. `name` identifies it in messages.
template <Real Scalar = double>
LibsvmData<Scalar> read_libsvm(std::istream& stream, const LibsvmOptions& options = {},
                               const std::string& name = "the stream") {
  detail::LibsvmCollector<Scalar> collector(options, 0);
  collector.read_stream(stream, name);
  return collector.build();
}

/// The rows of several files, concatenated.
template <Real Scalar = double>
LibsvmData<Scalar> read_libsvm(std::span<const std::filesystem::path> paths,
                               const LibsvmOptions& options = {}) {
  double total_bytes = 0;
  for (const auto& path : paths) {
    std::error_code error;
    const auto size = static_cast<double>(std::filesystem::file_size(path, error));
    total_bytes += error ? 0 : size;
  }
  detail::LibsvmCollector<Scalar> collector(options, total_bytes);
  for (const auto& path : paths) {
    std::ifstream file = open_input_file(path);
    collector.read_stream(file, format_path(path));
  }
  return collector.build();
}

template <Real Scalar = double>
LibsvmData<Scalar> read_libsvm(const std::filesystem::path& path, const LibsvmOptions& options = {}) {
  return read_libsvm<Scalar>(std::span(&path, 1), options);
}

/// Writes column k as index k + `options.index_base`, which is the only option that applies. Zeros are
/// omitted, and each value has the fewest digits that read back exactly.
template <FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
void write_libsvm(const M& X, const Y& y, std::ostream& stream, const LibsvmOptions& options = {},
                  const std::string& name = "the stream") {
  static_assert(!std::same_as<LabelOf<Y>, std::string>,
                "halfspace: the LIBSVM format takes only numeric labels");
  detail::check_options(options);
  const auto rows = detail::make_row_matrix(X);
  const auto labels = detail::encode_labels(y);
  detail::require(labels.class_indices.size() == X.rows(), "X has {} rows but y has {} labels", X.rows(),
                  labels.class_indices.size());
  for (Index i = 0; i < X.rows(); ++i) detail::require_finite(rows[i], i);
  errno = 0;
  for (Index i = 0; i < X.rows(); ++i) {
    std::string line =
        detail::format_label<LabelOf<Y>>(labels.classes[detail::to_size(labels.class_indices[i])]);
    detail::for_each_entry(rows[i], [&](Index j, double value) {
      if (value == 0) return;
      line += std::format(" {}:{}", j + options.index_base,
                          detail::format_round_trip(static_cast<M::Scalar>(value)));
    });
    line += '\n';
    stream.write(line.data(), std::ssize(line));
  }
  detail::check_written(stream, name);
}

/// Replaces the file atomically.
template <FeatureMatrix M, LabelSequence Y = std::initializer_list<int>>
void write_libsvm(const M& X, const Y& y, const std::filesystem::path& path,
                  const LibsvmOptions& options = {}) {
  detail::write_atomically(
      path, [&](std::ostream& stream) { write_libsvm(X, y, stream, options, format_path(path)); });
}

}  // namespace halfspace
