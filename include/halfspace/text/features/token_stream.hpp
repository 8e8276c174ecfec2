// A tokenized corpus.
#pragma once

#include <span>
#include <utility>

#include "halfspace/text/features/term_counts.hpp"
#include "halfspace/text/tokens/analyzer.hpp"
#include "halfspace/text/tokens/documents.hpp"

namespace halfspace::detail {

struct TokenStream {
  TokenTable tokens;
  Buffer<int> ids;  ///< The token ids of all documents, with a 0 after each document.
  Buffer<Index> offsets = Buffer<Index>(1, 0);  ///< Into `ids`: the start of each document, then the end.

  [[nodiscard]] Index get_document_count() const { return offsets.size() - 1; }
  [[nodiscard]] Index get_token_count(Index document) const {
    return offsets[document + 1] - offsets[document] - 1;
  }
};

/// Appends the documents of `part`, with their token ids translated.
inline void append_token_stream(TokenStream& stream, const TokenStream& part, int threads) {
  Buffer<int> new_ids(part.tokens.size(), 0);
  for (Index id = 1; id < part.tokens.size(); ++id) new_ids[id] = stream.tokens.add(part.tokens[id]);
  const Index start = stream.ids.size();
  for (Index i = 1; i < part.offsets.size(); ++i) stream.offsets.push_back(start + part.offsets[i]);
  stream.ids.resize(stream.offsets.back());
  parallel_for_ranges(part.ids.size(), static_cast<double>(part.ids.size()), threads,
                      [&](Index first, Index last) {
                        for (Index k = first; k < last; ++k) stream.ids[start + k] = new_ids[part.ids[k]];
                      });
}

/// Each thread tokenizes a chunk of the documents into its own table. Merging the tables in order gives the
/// ids that a single thread assigns.
inline TokenStream tokenize_documents(const Documents& documents, const Analyzer& analyzer, int threads) {
  constexpr double expected_tokens_per_byte = 0.4;  // An upper estimate, for reserving memory.
  const Buffer<Index> chunks = partition_by_size(documents.get_offsets(), threads);
  Buffer<TokenStream> parts(chunks.size() - 1);
  parallel_for(parts.size(), threads, [&](Index chunk) {
    // The first part reserves memory for all, since the others are appended to it.
    const Index byte_count = documents.get_offsets()[chunk == 0 ? documents.size() : chunks[chunk + 1]] -
                             documents.get_offsets()[chunks[chunk]];
    TokenStream part;
    part.ids.reserve(static_cast<Index>(expected_tokens_per_byte * static_cast<double>(byte_count)));
    TokenList tokens;
    for (Index i = chunks[chunk]; i < chunks[chunk + 1]; ++i) {
      analyzer.analyze(documents[i], i, tokens);
      part.ids.resize(part.offsets.back() + tokens.size() + 1);
      part.tokens.add_all(tokens, &part.ids[part.offsets.back()]);
      part.ids.back() = 0;
      part.offsets.push_back(part.ids.size());
    }
    parts[chunk] = std::move(part);
  });

  TokenStream stream = std::move(parts[0]);
  for (Index chunk = 1; chunk < parts.size(); ++chunk)
    append_token_stream(stream, std::exchange(parts[chunk], {}), threads);
  require(stream.ids.size() < max_int, "the documents have {} tokens; the limit is {}", stream.ids.size(),
          max_int);
  return stream;
}

}  // namespace halfspace::detail
