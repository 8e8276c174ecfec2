// The number of occurrences of each term in each document.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "halfspace/base/bits.hpp"
#include "halfspace/base/buffer.hpp"
#include "halfspace/parallel/threads.hpp"

namespace halfspace::detail {

struct TermCount {
  int term;
  int count;
};

/// An array with an `int` for each of more terms than this exceeds the L2 cache, so reads of it are
/// prefetched.
inline constexpr Index max_cached_term_count = 100'000;

struct DocumentCounts {
  Buffer<std::span<const TermCount>> documents;  ///< Each in ascending order of term.
  std::vector<Buffer<TermCount>> storage;
};

/// The number of chunks for work of `total_size` bytes, tokens or entries: 1 for one thread, and otherwise up
/// to `chunks_per_thread` for each, where more than 1 allows dynamic load balancing.
inline Index get_chunk_count(Index total_size, int threads, int chunks_per_thread) {
  constexpr Index min_chunk_size = 30'000;  // A smaller chunk does not amortize the start of a thread.
  const Index thread_count = total_size < 2 * min_chunk_size ? 1 : get_thread_count(threads);
  return thread_count == 1 ? 1
                           : std::min<Index>(total_size / min_chunk_size, chunks_per_thread * thread_count);
}

/// Partitions items into chunks of about equal size. `offsets` has the cumulative size before each item and
/// at the end. Returns the first item of each chunk, and the end of the last chunk. Trailing items of size 0
/// are in no chunk.
inline Buffer<Index> partition_by_size(const Buffer<Index>& offsets, int threads, int chunks_per_thread = 1) {
  const Index total = offsets.back();
  const Index chunk_count = get_chunk_count(total, threads, chunks_per_thread);
  Buffer<Index> starts(chunk_count + 1);
  for (Index chunk = 0; chunk <= chunk_count; ++chunk)
    starts[chunk] =
        std::ranges::lower_bound(offsets, get_partition_start(total, chunk_count, chunk)) - offsets.begin();
  return starts;
}

/// Converts the terms of one document at a time to sorted counts.
///
/// If the input is large enough to amortize arrays of the vocabulary's size, it counts in an array, sets a
/// bit for each term in a bitmap, and reads the bits in order. Otherwise it sorts the terms.
class TermCounter {
 public:
  /// `expected_total` estimates the number of terms that will be added for all documents.
  TermCounter(Index term_count, Index expected_total) : term_count_(term_count) {
    constexpr Index max_terms_per_addition = 8;  // Where clearing the arrays costs as much as sorting.
    constexpr Index max_top_level_groups = 8;
    if (expected_total < term_count / max_terms_per_addition) {
      terms_.reserve(expected_total);
      return;
    }
    counts_ = Buffer<int>(term_count, 0);
    bitmap_ = Buffer<std::uint64_t>(term_count / 64 + 1, 0);
    for (Index size = bitmap_.size(); flag_levels_.empty() || size > max_top_level_groups;) {
      size = size / 64 + 1;
      flag_levels_.emplace_back(64 * size, 0);
    }
  }

  /// Term 0 is ignored.
  void add(std::span<const int> terms) {
    constexpr Index max_pending_terms = 2048;  // Bounds the memory for a long document.
    const Index old_size = terms_.size();
    terms_.resize(old_size + std::ssize(terms));
    std::copy(terms.begin(), terms.end(), terms_.data() + old_size);
    added_count_ += std::ssize(terms);
    if (terms_.size() > max_pending_terms && !bitmap_.empty()) count_pending_terms();
  }

  /// Appends the document's counts to `output`, and starts the next document.
  void finish_document(Buffer<TermCount>& output) {
    const Index start = output.size();
    const Index max_distinct_count = std::min<Index>(std::exchange(added_count_, 0), term_count_);
    output.resize(start + max_distinct_count + 1);
    TermCount* next = output.data() + start;
    if (bitmap_.empty()) {
      sort_terms();
      for (Index k = 0, run_length = 1; k < terms_.size(); ++k) {
        const bool ends_run = k + 1 == terms_.size() || terms_[k + 1] != terms_[k];
        *next = {terms_[k], static_cast<int>(run_length)};
        next += ends_run && terms_[k] != 0 ? 1 : 0;
        run_length = ends_run ? 1 : run_length + 1;
      }
    } else {
      count_pending_terms();
      extract_distinct_terms(max_distinct_count);
      for (const int term : std::span(terms_).subspan(std::exchange(counts_[0], 0) != 0 ? 1 : 0))
        *next++ = {term, std::exchange(counts_[term], 0)};
    }
    output.resize(next - output.data());
    terms_.clear();
  }

 private:
  /// An LSD radix sort. With `std::sort` alone, transforming a single document takes 35% longer.
  void sort_terms() {
    constexpr Index min_radix_sort_size = 48;
    constexpr unsigned digit_bits = 7;

    if (terms_.size() < min_radix_sort_size) return std::sort(terms_.begin(), terms_.end());
    scratch_.resize(terms_.size());
    for (unsigned shift = 0; term_count_ >> shift != 0; shift += digit_bits) {
      std::array<int, 1U << digit_bits> starts{};
      const auto get_digit = [&](int term) { return (to_size(term) >> shift) % starts.size(); };
      for (const int term : terms_) ++starts[get_digit(term)];
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
      for (const int term : terms_) scratch_[starts[get_digit(term)]++] = term;
      terms_.swap(scratch_);
    }
  }

  /// No store's address depends on an earlier load from these arrays, so the iterations overlap.
  void count_pending_terms() {
    int* const counts = counts_.data();
    std::uint64_t* const bitmap = bitmap_.data();
    const std::span<const int> terms = terms_;
    for (const int term : terms) {
      ++counts[term];
      bitmap[to_size(term) / 64] |= std::uint64_t{1} << to_size(term) % 64;
    }
    for (unsigned shift = 6; Buffer<std::uint8_t>& level : flag_levels_) {
      std::uint8_t* const flags = level.data();
      for (const int term : terms) flags[to_size(term) >> shift] = 1;
      shift += 6;
    }
    terms_.clear();
  }

  /// Fills `terms_` with the set bits in ascending order, and clears the bitmap and the flags.
  void extract_distinct_terms(Index max_count) {
    constexpr Index padding = 16;  // For the top level's indices and the extra writes of extract_bit_indices.
    terms_.resize(max_count + padding);
    scratch_.resize(max_count + padding);
    Index count = flag_levels_.back().size() / 64;
    std::iota(terms_.begin(), terms_.begin() + count, 0);
    // Replaces the indices of groups with the indices of their nonzero elements.
    const auto expand_groups = [&](const auto& take_mask) {
      int* next = scratch_.data();
      for (const int group : std::span(terms_.data(), to_size(count)))
        next += extract_bit_indices<4>(take_mask(group), group * 64, next);
      count = next - scratch_.data();
      terms_.swap(scratch_);
    };
    for (std::size_t level = flag_levels_.size(); level-- > 0;) {
      expand_groups([flags = flag_levels_[level].data()](Index group) {
        const std::uint64_t mask = extract_bit_mask(flags + 64 * group, 0);
        std::memset(flags + 64 * group, 0, 64);
        return mask;
      });
    }
    expand_groups([bitmap = bitmap_.data()](Index word) { return std::exchange(bitmap[word], 0); });
    terms_.resize(count);
  }

  Index term_count_;
  Index added_count_ = 0;  // For the current document.
  Buffer<int> terms_;      // Those of the current document that are not in `counts_`.
  Buffer<int> scratch_;
  Buffer<int> counts_;
  Buffer<std::uint64_t> bitmap_;  // A bit for each term. Empty if the terms are sorted instead.
  // Level 0 has a byte for each word of the bitmap, and each further level one for each group of 64 bytes of
  // the previous level. Unlike a bit, a byte is set without reading it.
  std::vector<Buffer<std::uint8_t>> flag_levels_;
};

/// Counts the terms of every document. `make_producer()` is called once for each chunk of documents, and
/// returns a function `(document_index, TermCounter&)` that adds that document's terms. `offsets` has the
/// documents' cumulative sizes, in units of about `terms_per_unit` terms.
template <class MakeProducer>
DocumentCounts count_documents(const Buffer<Index>& offsets, double terms_per_unit, Index term_count,
                               int threads, const MakeProducer& make_producer) {
  constexpr int chunks_per_thread = 3;
  const Buffer<Index> chunks = partition_by_size(offsets, threads, chunks_per_thread);
  DocumentCounts counts{Buffer<std::span<const TermCount>>(offsets.size() - 1),
                        std::vector<Buffer<TermCount>>(to_size(chunks.size() - 1))};
  parallel_for(chunks.size() - 1, threads, [&](Index chunk) {
    const Index first = chunks[chunk];
    const Index last = chunks[chunk + 1];
    const auto expected_total =
        static_cast<Index>(terms_per_unit * static_cast<double>(offsets[last] - offsets[first]));
    TermCounter counter(term_count, expected_total);
    auto add_terms = make_producer();
    Buffer<TermCount> output;
    output.reserve(expected_total + 1);
    Buffer<Index> starts(last - first + 1, 0);
    for (Index i = first; i < last; ++i) {
      add_terms(i, counter);
      counter.finish_document(output);
      starts[i - first + 1] = output.size();
    }
    for (Index i = first; i < last; ++i)
      counts.documents[i] = {output.data() + starts[i - first], output.data() + starts[i - first + 1]};
    counts.storage[to_size(chunk)] = std::move(output);
  });
  return counts;
}

}  // namespace halfspace::detail
