// Dictionary-based word segmentation for Chinese, Japanese and Thai. Link with ICU's common library, or with
// the CMake target halfspace::icu.
#pragma once

#include <unicode/brkiter.h>
#include <unicode/utext.h>
#include <unicode/uversion.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/text/tokens/tokenizer.hpp"

namespace halfspace {
namespace detail {

inline void check_icu_status(UErrorCode status) {
  if (U_FAILURE(status) != 0)
    throw std::runtime_error(std::format("ICU word segmentation failed: {}", u_errorName(status)));
}

inline std::string get_icu_version() {
  std::array<std::uint8_t, U_MAX_VERSION_LENGTH> numbers{};
  std::array<char, U_MAX_VERSION_STRING_LENGTH> text{};
  u_getVersion(numbers.data());
  u_versionToString(numbers.data(), text.data());
  return text.data();
}

/// NFKC decomposes the Thai and Lao vowel AM. ICU's dictionaries and ordinary text have it composed.
inline std::string compose_vowel_am(std::string text) {
  using Replacement = std::pair<std::string_view, std::string_view>;
  for (const auto& [parts, vowel] : {Replacement{"\xE0\xB9\x8D\xE0\xB8\xB2", "\xE0\xB8\xB3"},     // U+0E33
                                     Replacement{"\xE0\xBB\x8D\xE0\xBA\xB2", "\xE0\xBA\xB3"}}) {  // U+0EB3
    std::string result;
    std::size_t start = 0;
    for (std::size_t match = 0; (match = text.find(parts, start)) != std::string::npos;
         start = match + parts.size())
      result.append(text, start, match - start).append(vowel);
    if (start > 0) text = std::move(result.append(text, start));
  }
  return text;
}

class IcuWordSplitter {
 public:
  IcuWordSplitter() {
    UErrorCode status = U_ZERO_ERROR;
    prototype_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    check_icu_status(status);
  }

  std::vector<std::string> operator()(std::string_view text, int tokenizer_version) const {
    std::vector<std::string> words;
    if (tokenizer_version == 1) {
      // Version 1 normalizes first, which changes the spellings that the dictionaries list.
      for_each_segment(fold_text(text, tokenizer_version), [&](std::string_view segment) {
        const auto [first, length] = decode_utf8(segment);
        if (CharacterTable(tokenizer_version).get_kind(first) != CharacterKind::space)
          words.emplace_back(segment);
      });
      return words;
    }
    // This normalizes a segment, and removes the spaces that it contains or that normalization creates.
    const Tokenizer normalizer = Tokenizer::whitespace().with_version(tokenizer_version);
    TokenList tokens;
    for_each_segment(compose_vowel_am(std::string(text)), [&](std::string_view segment) {
      TokenizerAccess::tokenize(normalizer, segment, tokens);
      for (Index k = 0; k < tokens.size(); ++k) words.push_back(compose_vowel_am(std::string(tokens[k])));
    });
    return words;
  }

 private:
  template <class Visit>
  void for_each_segment(std::string_view text, const Visit& visit) const {
    require(std::ssize(text) < max_int, "the text exceeds the limit of 2 GiB");
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer utf8(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
    const std::unique_ptr<icu::BreakIterator> boundaries(prototype_->clone());  // An iterator is stateful.
    boundaries->setText(utf8.getAlias(), status);
    check_icu_status(status);
    for (int start = 0, end = 0; (end = boundaries->next()) != icu::BreakIterator::DONE; start = end)
      visit(text.substr(to_size(start), to_size(end - start)));
  }

  std::shared_ptr<const icu::BreakIterator> prototype_;
};

}  // namespace detail

/// Splits the text at ICU's word boundaries, then normalizes each word as the built-in tokenizers do. Spaces
/// are dropped and punctuation is kept. Its name is "icu-words". Another version of ICU may segment a few
/// words differently: see `Tokenizer::icu_version`.
inline Tokenizer icu_tokenizer() {
  Tokenizer tokenizer("icu-words", detail::IcuWordSplitter());
  detail::TokenizerAccess::set_icu_version(tokenizer, detail::get_icu_version());
  return tokenizer;
}

}  // namespace halfspace
