// Finds the word n-grams of a corpus, one length at a time.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "halfspace/text/features/term_dictionary.hpp"
#include "halfspace/text/features/token_stream.hpp"

namespace halfspace::detail {

/// Assigns ids to the n-grams that extend given prefixes by one token. A hash table of all n-grams would not
/// fit in the cache. Instead a counting sort groups the successor tokens by their prefix, and within a
/// prefix's bucket an array indexed by token distinguishes the n-grams.
class NgramFinder {
 public:
  /// `prefixes[p]` is the term of `prefix_length` tokens that starts at position p, or 0. `token_ids` has the
  /// token at each position, or 0 where no n-gram may end. `terms` has no character n-grams yet.
  NgramFinder(const Buffer<int>& prefixes, const Buffer<int>& token_ids, Index prefix_length,
              TermDictionary& terms, int threads)
      : prefixes_(prefixes),
        successor_ids_(token_ids.data() + std::min<Index>(prefix_length, token_ids.size())),
        position_count_(std::max<Index>(0, token_ids.size() - prefix_length)),
        terms_(terms),
        threads_(threads),
        chunk_count_(get_chunk_count(position_count_, threads, position_chunks_per_thread)) {}

  /// Adds the n-grams with at least `min_count` occurrences to the terms. Returns the n-gram that starts at
  /// each position, or 0.
  Buffer<int> find(Index min_count) {
    compute_bucket_offsets();
    Buffer<int> successors(position_count_);
    for_each_position(successors,
                      [&](Index position, int slot) { successors[slot] = successor_ids_[position]; });

    const Buffer<Index> groups = partition_by_size(bucket_offsets_, threads_, bucket_groups_per_thread);
    Buffer<Buffer<Ngram>> ngrams(groups.size() - 1);
    parallel_for(ngrams.size(), threads_, [&](Index group) {
      ngrams[group] = assign_local_ids(groups[group], groups[group + 1], min_count, successors);
    });
    Buffer<int> id_offsets(terms_.size(), 0);  // By prefix, from a local id to a term id.
    for (Index group = 0; group < ngrams.size(); ++group) {
      require(terms_.size() + ngrams[group].size() < max_int, "the documents have more than {} terms",
              max_int);
      std::fill(id_offsets.begin() + groups[group], id_offsets.begin() + groups[group + 1],
                static_cast<int>(terms_.size() - 1));
      terms_.word_ngrams.insert(terms_.word_ngrams.end(), ngrams[group].begin(), ngrams[group].end());
    }

    Buffer<int> result(prefixes_.size());
    std::fill(result.begin() + position_count_, result.end(), 0);
    for_each_position(successors, [&](Index position, int slot) {
      result[position] =
          (successors[slot] + id_offsets[prefixes_[position]]) * (successors[slot] != 0 ? 1 : 0);
    });
    return result;
  }

 private:
  // For load balancing. Each chunk of positions costs an array of the vocabulary's size, so there are fewer.
  static constexpr int position_chunks_per_thread = 2;
  static constexpr int bucket_groups_per_thread = 4;

  [[nodiscard]] Index get_chunk_start(Index chunk) const {
    return get_partition_start(position_count_, chunk_count_, chunk);
  }

  /// Calls `visit(position, slot)`, where `slot` is the index of the position's successor after the sort.
  template <class Visit>
  void for_each_position(const Buffer<int>& successors, const Visit& visit) const {
    parallel_for(chunk_count_, threads_, [&](Index chunk) {
      constexpr Index prefetch_batch_size = 256;
      std::array<int, prefetch_batch_size> slots;
      Buffer<int> next_slots = first_slots_[chunk];
      const Index last = get_chunk_start(chunk + 1);
      for (Index first = get_chunk_start(chunk); first < last; first += prefetch_batch_size) {
        const Index count = std::min<Index>(prefetch_batch_size, last - first);
        for (Index k = 0; k < count; ++k)
          prefetch<CacheLevel::l2>(&successors[slots[to_size(k)] = next_slots[prefixes_[first + k]]++]);
        for (Index k = 0; k < count; ++k) visit(first + k, slots[to_size(k)]);
      }
    });
  }

  void compute_bucket_offsets() {
    first_slots_.resize(chunk_count_);
    parallel_for(chunk_count_, threads_, [&](Index chunk) {
      Buffer<int> sizes(terms_.size(), 0);
      const Index last = get_chunk_start(chunk + 1);
      for (Index position = get_chunk_start(chunk); position < last; ++position) ++sizes[prefixes_[position]];
      first_slots_[chunk] = std::move(sizes);
    });
    bucket_offsets_.resize(terms_.size() + 1);
    int offset = 0;
    for (Index term = 0; term + 1 < bucket_offsets_.size(); ++term) {
      bucket_offsets_[term] = offset;
      for (Buffer<int>& slots : first_slots_) offset += std::exchange(slots[term], offset);
    }
    bucket_offsets_.back() = offset;
  }

  /// Returns the n-grams whose prefixes are in [first_prefix, last_prefix), and replaces each successor in
  /// those buckets with the index of its n-gram plus 1, or with 0.
  Buffer<Ngram> assign_local_ids(Index first_prefix, Index last_prefix, Index min_count,
                                 Buffer<int>& successors) const {
    Buffer<int> by_token(terms_.tokens.size(), 0);  // First a count, then a local id.
    Buffer<int> distinct_tokens(terms_.tokens.size() + 1);
    Buffer<Ngram> ngrams;
    for (Index prefix = first_prefix; prefix < last_prefix; ++prefix) {
      const std::span bucket(successors.data() + bucket_offsets_[prefix],
                             successors.data() + bucket_offsets_[prefix + 1]);
      Index distinct_count = 0;
      for (const int token : bucket) {
        distinct_tokens[distinct_count] = token;
        distinct_count += by_token[token]++ == 0 ? 1 : 0;
      }
      Index ngram_count = ngrams.size();
      ngrams.resize(ngram_count + distinct_count);
      for (const int token : std::span(distinct_tokens.data(), to_size(distinct_count))) {
        const int is_kept = static_cast<int>(by_token[token] >= min_count) & static_cast<int>(token != 0) &
                            static_cast<int>(prefix != 0);
        ngrams[ngram_count] = {static_cast<int>(prefix), token};
        ngram_count += is_kept;
        by_token[token] = is_kept * static_cast<int>(ngram_count);
      }
      ngrams.resize(ngram_count);
      for (int& token : bucket) token = by_token[token];
      for (Index k = 0; k < distinct_count; ++k) by_token[distinct_tokens[k]] = 0;
    }
    return ngrams;
  }

  const Buffer<int>& prefixes_;
  const int* successor_ids_;
  Index position_count_;
  TermDictionary& terms_;
  int threads_;
  Index chunk_count_;
  Buffer<Buffer<int>> first_slots_;  // For each chunk of positions, its first slot in each bucket.
  Buffer<Index> bucket_offsets_;
};

}  // namespace halfspace::detail
