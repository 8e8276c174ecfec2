// The document frequency of each term in each class, from which the IDF, class scaling and selection follow.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "halfspace/text/features/term_counts.hpp"

namespace halfspace::detail {

/// The class × term table is computed one class at a time, and never stored whole.
class ContingencyTable {
 public:
  /// `class_indices` has each document's class, or −1 for a document that must not be learned from.
  ContingencyTable(const DocumentCounts& counts, Index term_count, const Buffer<int>& class_indices,
                   int threads)
      : counts_(counts), term_count_(term_count), threads_(threads) {
    Buffer<int> documents;
    for (int i = 0; i < class_indices.size(); ++i) {
      if (class_indices[i] < 0) continue;
      documents_by_class_.grow_to(class_indices[i] + 1);
      documents_by_class_[class_indices[i]].push_back(i);
      documents.push_back(i);
    }
    std::erase_if(documents_by_class_, [](const Buffer<int>& members) { return members.empty(); });
    document_count_ = documents.size();

    constexpr Index min_documents_per_thread = 500;  // Each thread costs an array of the vocabulary's size.
    const Index part_count =
        std::clamp<Index>(document_count_ / min_documents_per_thread, 1, get_thread_count(threads));
    Buffer<Buffer<int>> parts(part_count);
    parallel_for(part_count, threads, [&](Index part) {
      parts[part] =
          count_frequencies({documents.data() + get_partition_start(document_count_, part_count, part),
                             documents.data() + get_partition_start(document_count_, part_count, part + 1)});
    });
    frequencies_ = std::move(parts[0]);
    for (Index part = 1; part < part_count; ++part) {
      for (Index term = 0; term < term_count; ++term) frequencies_[term] += parts[part][term];
    }
  }

  [[nodiscard]] Index get_document_count() const { return document_count_; }
  [[nodiscard]] Index get_class_count() const { return documents_by_class_.size(); }
  /// The number of documents that contain the term.
  [[nodiscard]] int get_frequency(Index term) const { return frequencies_[term]; }

  /// Calls `visit(class_size, class_frequencies)` for each class in order. The second argument is indexed by
  /// term.
  template <class Visit>
  void for_each_class(const Visit& visit) const {
    const Index batch_size = get_thread_count(threads_);
    for (Index first = 0; first < get_class_count(); first += batch_size) {
      Buffer<Buffer<int>> frequencies(std::min<Index>(batch_size, get_class_count() - first));
      parallel_for(frequencies.size(), threads_,
                   [&](Index k) { frequencies[k] = count_frequencies(documents_by_class_[first + k]); });
      for (Index k = 0; k < frequencies.size(); ++k)
        visit(documents_by_class_[first + k].size(), frequencies[k]);
    }
  }

 private:
  [[nodiscard]] Buffer<int> count_frequencies(std::span<const int> documents) const {
    Buffer<int> frequencies(term_count_, 0);
    for (const int i : documents) {
      for (const TermCount& entry : counts_.documents[i]) ++frequencies[entry.term];
    }
    return frequencies;
  }

  const DocumentCounts& counts_;
  Index term_count_;
  int threads_;
  Buffer<Buffer<int>> documents_by_class_;
  Index document_count_ = 0;
  Buffer<int> frequencies_;
};

/// √(1 + r²) to the power `exponent` for each of `terms`. r is the maximum over the classes of
/// ln((p / Σp) / (q / Σq)), where p = 1 + the term's document frequency in the class and q = 1 + that in the
/// other classes: the log-count ratio of Wang and Manning, "Baselines and bigrams", ACL 2012.
inline Buffer<double> compute_class_scaling(const ContingencyTable& table, const Buffer<int>& terms,
                                            double exponent) {
  Buffer<double> smoothed_frequencies(terms.size());
  double total = 0;
  for (Index k = 0; k < terms.size(); ++k)
    total += smoothed_frequencies[k] = 1 + table.get_frequency(terms[k]);
  Buffer<double> max_ratios(terms.size(), 0);
  table.for_each_class([&](Index /*class_size*/, const Buffer<int>& class_frequencies) {
    Index class_total = 0;
    for (const int term : terms) class_total += class_frequencies[term];
    const double sum_ratio =  // Σq / Σp
        (total - static_cast<double>(class_total)) / static_cast<double>(terms.size() + class_total);
    for (Index k = 0; k < terms.size(); ++k) {
      const double frequency = class_frequencies[terms[k]];
      max_ratios[k] = std::max<double>(max_ratios[k],
                                       sum_ratio * (1 + frequency) / (smoothed_frequencies[k] - frequency));
    }
  });
  for (double& value : max_ratios) {
    const double square = 1 + std::log(value) * std::log(value);
    value = exponent == 1 ? std::sqrt(square) : std::pow(square, exponent / 2);
  }
  return max_ratios;
}

}  // namespace halfspace::detail
