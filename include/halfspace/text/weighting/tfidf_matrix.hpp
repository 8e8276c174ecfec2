// Converts term counts to the rows of a TF-IDF matrix.
#pragma once

#include <Eigen/SparseCore>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "halfspace/matrix/eigen_adapter.hpp"
#include "halfspace/simd/loops.hpp"
#include "halfspace/text/features/term_counts.hpp"
#include "halfspace/text/features/vocabulary.hpp"
#include "halfspace/text/weighting/options.hpp"

namespace halfspace::detail {

/// The buffers of one thread. The column map and the IDF must outlive it.
template <Real Scalar>
class TfidfRowWriter {
 public:
  TfidfRowWriter(const ColumnMap& column_map, const Scalar* idf, const TfidfOptions& options)
      : columns_(column_map.columns.data()),
        idf_(idf),
        tf_(options.tf),
        norm_(options.norm),
        tf_table_(get_tf_table(tf_)) {}

  /// Writes an index and a value for each term that has a column.
  void write_row(std::span<const TermCount> counts, int* indices, Scalar* values) {
    entries_.grow_to(std::ssize(counts));
    products_.grow_to(std::ssize(counts));
    Index size = 0;
    for (const auto [term, count] : counts) {
      const int column = columns_[term];
      prefetch<CacheLevel::l2>(idf_ + std::max<int>(column, 0));
      entries_[size] = {column, count};
      size += column >= 0 ? 1 : 0;
    }
    for (Index k = 0; k < size; ++k) {
      const auto [column, count] = entries_[k];
      indices[k] = column;
      products_[k] =
          (count < tf_table_size ? tf_table_[to_size(count)] : compute_tf(tf_, count)) * idf_[column];
    }
    double norm = 1;
    if (norm_ == Norm::l1) norm = compute_sum(size, [&](auto index) { return index(products_); });
    if (norm_ == Norm::l2)
      norm = std::sqrt(compute_sum(size, [&](auto index) { return index(products_) * index(products_); }));
    const double scale = norm > 0 ? 1 / norm : 0;
    for (Index k = 0; k < size; ++k) values[k] = static_cast<Scalar>(products_[k] * scale);
  }

 private:
  struct Entry {
    int column;
    int count;
  };

  static constexpr int tf_table_size = 64;  // Higher counts are rare.
  using TfTable = std::array<double, tf_table_size>;

  static double compute_tf(Tf kind, int count) {
    if (kind == Tf::logarithmic) return 1 + std::log(count);
    return kind == Tf::raw ? count : 1;
  }

  static const TfTable& get_tf_table(Tf kind) {
    static const auto tables = [] {
      std::array<TfTable, 3> result{};
      for (const Tf tf : {Tf::logarithmic, Tf::raw, Tf::binary}) {
        for (int count = 1; count < tf_table_size; ++count)
          result[to_size(std::to_underlying(tf))][to_size(count)] = compute_tf(tf, count);
      }
      return result;
    }();
    return tables[to_size(std::to_underlying(kind))];
  }

  const int* columns_;
  const Scalar* idf_;
  Tf tf_;
  Norm norm_;
  const TfTable& tf_table_;
  Buffer<Entry> entries_;
  Buffer<double> products_;  // tf × idf, in `double` for either `Scalar`.
};

/// The offset of each row in the matrix's entries, and of the end.
inline Buffer<Index> compute_row_offsets(const DocumentCounts& counts, const ColumnMap& column_map,
                                         int threads) {
  constexpr double typical_row_length = 100;
  const Index row_count = counts.documents.size();
  const bool keeps_all_terms = column_map.size() + 1 == column_map.columns.size();
  Buffer<Index> offsets(row_count + 1, 0);
  parallel_for_ranges(
      row_count, typical_row_length * static_cast<double>(row_count), threads, [&](Index first, Index last) {
        const auto has_column = [&](TermCount entry) { return column_map.columns[entry.term] >= 0; };
        for (Index i = first; i < last; ++i) {
          const std::span<const TermCount> entries = counts.documents[i];
          offsets[i + 1] = keeps_all_terms ? std::ssize(entries)
                                           : std::count_if(entries.begin(), entries.end(), has_column);
        }
      });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  require(offsets.back() <= max_int, "the matrix would have {} entries; the limit is {}", offsets.back(),
          max_int);
  return offsets;
}

template <Real Scalar>
SparseRows<Scalar> make_tfidf_matrix(const DocumentCounts& counts, const ColumnMap& column_map,
                                     const Scalar* idf, const TfidfOptions& options, int threads) {
  const Index row_count = counts.documents.size();
  const Buffer<Index> offsets = compute_row_offsets(counts, column_map, threads);
  SparseRows<Scalar> matrix(row_count, column_map.size());
  matrix.resizeNonZeros(offsets.back());
  advise_huge_pages(matrix.valuePtr(), to_size(offsets.back()) * sizeof(Scalar));
  advise_huge_pages(matrix.innerIndexPtr(), to_size(offsets.back()) * sizeof(int));
  for (Index i = 0; i <= row_count; ++i) matrix.outerIndexPtr()[i] = static_cast<int>(offsets[i]);

  constexpr int chunks_per_thread = 8;
  const Buffer<Index> chunks = partition_by_size(offsets, threads, chunks_per_thread);
  parallel_for(chunks.size() - 1, threads, [&](Index chunk) {
    TfidfRowWriter<Scalar> writer(column_map, idf, options);
    for (Index i = chunks[chunk]; i < chunks[chunk + 1]; ++i) {
      if (column_map.columns.size() > max_cached_term_count && i + 1 < row_count) {
        for (const TermCount& entry : counts.documents[i + 1])
          prefetch<CacheLevel::l2>(&column_map.columns[entry.term]);
      }
      writer.write_row(counts.documents[i], matrix.innerIndexPtr() + offsets[i],
                       matrix.valuePtr() + offsets[i]);
    }
  });
  return matrix;
}

}  // namespace halfspace::detail
