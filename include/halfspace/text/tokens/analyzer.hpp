// Tokenization followed by stop word removal.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "halfspace/text/tokens/token_table.hpp"
#include "halfspace/text/tokens/tokenizer.hpp"

namespace halfspace::detail {

/// Stop words are tokenized like the documents, so they match in any spelling. A stop word of several tokens,
/// such as a Chinese word, is removed wherever those tokens are consecutive.
class Analyzer {
 public:
  Analyzer(Tokenizer tokenizer, const std::vector<std::string>& stop_words)
      : tokenizer_(std::move(tokenizer)) {
    for (const std::string& word : stop_words) {
      require_option(get_valid_utf8_length(word) == word.size(), "stop_words",
                     "the stop word {} is not valid UTF-8", quote_text(word));
      Phrase phrase = tokenizer_(word);
      if (phrase.empty()) continue;
      const int first_token = first_tokens_.add_unpadded(phrase[0]);
      stop_phrases_.resize(first_tokens_.size());
      stop_phrases_[first_token].push_back(std::move(phrase));
    }
  }

  [[nodiscard]] CharacterTable get_character_table() const { return CharacterTable(tokenizer_.version()); }

  /// Replaces `tokens` with those of the document. `document_index` identifies it in an error message.
  void analyze(std::string_view document, Index document_index, TokenList& tokens) const {
    try {
      TokenizerAccess::tokenize(tokenizer_, document, tokens);
    } catch (const InvalidInput& error) {
      throw InvalidInput(std::format("document {}: {}", document_index, error.what()));
    }
    if (!stop_phrases_.empty()) tokens.erase_runs([&](Index k) { return match_stop_phrase(tokens, k); });
  }

 private:
  using Phrase = std::vector<std::string>;

  /// The length of the longest stop phrase that starts at token `start`, or 0.
  [[nodiscard]] Index match_stop_phrase(const TokenList& tokens, Index start) const {
    Index max_length = 0;
    for (const Phrase& phrase : stop_phrases_[first_tokens_.find(tokens[start])]) {
      Index k = 1;
      while (k < std::ssize(phrase) && start + k < tokens.size() && tokens[start + k] == phrase[to_size(k)])
        ++k;
      if (k == std::ssize(phrase)) max_length = std::max<Index>(max_length, k);
    }
    return max_length;
  }

  Tokenizer tokenizer_;
  TokenTable first_tokens_;
  Buffer<std::vector<Phrase>> stop_phrases_;  // Indexed by the id of their first token.
};

}  // namespace halfspace::detail
