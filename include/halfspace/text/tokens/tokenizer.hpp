// The built-in tokenizers, and the wrapper for custom ones.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "halfspace/text/tokens/scanner.hpp"

namespace halfspace {
namespace detail {

struct TokenizerAccess;

inline void check_tokenizer_version(int tokenizer_version) {
  require_option(tokenizer_version >= 1 && tokenizer_version <= latest_tokenizer_version, "tokenizer",
                 "the tokenizer version must be in [1, {}], got {}", latest_tokenizer_version,
                 tokenizer_version);
}

}  // namespace detail

/// Splits UTF-8 text into tokens. A model records its name and version. The built-in tokenizers first
/// normalize the text as `fold_text` does.
class Tokenizer {
 public:
  /// The version of a newly constructed tokenizer. Version 1 is the behavior of release 0.1.
  static constexpr int latest_version = detail::latest_tokenizer_version;

  /// The default, `standard()`.
  Tokenizer() = default;

  /// A custom tokenizer. `split(text)` or `split(text, version)` receives the document unnormalized and
  /// returns a range of strings or views, which are used unchanged. It may be called from several threads at
  /// once.
  template <class Split>
    requires std::is_invocable_v<const Split&, std::string_view> ||
                 std::is_invocable_v<const Split&, std::string_view, int>
  Tokenizer(std::string name, Split split)
      : name_(std::move(name)),
        split_([split = std::move(split)](std::string_view text, [[maybe_unused]] int tokenizer_version,
                                          detail::TokenList& tokens) {
          if constexpr (std::is_invocable_v<const Split&, std::string_view>) {
            for (const auto& token : split(text)) tokens.push_back(token);
          } else {
            for (const auto& token : split(text, tokenizer_version)) tokens.push_back(token);
          }
        }) {
    detail::require_option(!name_.empty() && !built_in(name_), "tokenizer",
                           "the name of a custom tokenizer must not be empty or built in, got {}",
                           quote_text(name_));
  }

  /// A token is a run of letters, digits and marks, with inner apostrophes and decimal separators; one
  /// character, with its marks, of a script that is written without spaces; an emoji sequence; or one
  /// punctuation mark or symbol.
  static Tokenizer standard() { return {}; }
  /// A token is a run of two or more letters, digits, marks and underscores, as in scikit-learn.
  static Tokenizer words() {
    return {"words", detail::ScanRules{.unspaced_role = Role::word,
                                       .symbol_role = Role::separator,
                                       .underscore_role = Role::word,
                                       .joins_inner_punctuation = false,
                                       .keeps_single_characters = false}};
  }
  /// A token is a run of non-space characters, for text that is already segmented.
  static Tokenizer whitespace() {
    return {"whitespace", detail::ScanRules{.unspaced_role = Role::word,
                                            .symbol_role = Role::word,
                                            .underscore_role = Role::word,
                                            .joins_inner_punctuation = false}};
  }

  /// The built-in tokenizer with that name, if there is one.
  static std::optional<Tokenizer> built_in(std::string_view name) {
    for (const Tokenizer& tokenizer : {standard(), words(), whitespace()}) {
      if (tokenizer.name() == name) return tokenizer;
    }
    return std::nullopt;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The version of the normalization and tokenization rules.
  [[nodiscard]] int version() const { return version_; }
  /// The version of the Unicode tables behind `version()`, such as "15.0.0".
  [[nodiscard]] std::string_view unicode_version() const { return detail::unicode::versions[version_ - 1]; }
  /// The version of the ICU library in this process for `icu_tokenizer()`, and otherwise empty.
  [[nodiscard]] const std::string& icu_version() const { return icu_version_; }

  /// The same tokenizer with the rules of another version. Throws `InvalidInput` if there is no such version.
  [[nodiscard]] Tokenizer with_version(int tokenizer_version) const {
    detail::check_tokenizer_version(tokenizer_version);
    Tokenizer result = *this;
    result.version_ = tokenizer_version;
    return result;
  }

  /// The tokens of a text. Throws `InvalidInput` if it is not UTF-8.
  [[nodiscard]] std::vector<std::string> operator()(std::string_view text) const {
    detail::TokenList tokens;
    tokenize(text, tokens);
    std::vector<std::string> result;
    result.reserve(detail::to_size(tokens.size()));
    for (Index k = 0; k < tokens.size(); ++k) result.emplace_back(tokens[k]);
    return result;
  }

 private:
  friend struct detail::TokenizerAccess;
  using Role = detail::ByteRole;

  Tokenizer(std::string name, const detail::ScanRules& rules) : name_(std::move(name)), rules_(rules) {}

  void tokenize(std::string_view text, detail::TokenList& tokens) const {
    if (!split_) return detail::Scanner(rules_, detail::CharacterTable(version_), tokens).scan(text);
    const std::size_t valid_length = detail::get_valid_utf8_length(text);
    detail::require(valid_length == text.size(), "byte {} is not valid UTF-8", valid_length);
    tokens.clear();
    split_(text, version_, tokens);
  }

  std::string name_ = "standard";
  int version_ = latest_version;
  std::string icu_version_;
  detail::ScanRules rules_;
  std::function<void(std::string_view, int, detail::TokenList&)> split_;  // Empty if built in.
};

struct detail::TokenizerAccess {
  /// Replaces `tokens` with those of `text`, reusing their storage.
  static void tokenize(const Tokenizer& tokenizer, std::string_view text, TokenList& tokens) {
    tokenizer.tokenize(text, tokens);
  }
  static bool is_custom(const Tokenizer& tokenizer) {
    return tokenizer.split_ && tokenizer.icu_version_.empty();
  }
  static void set_icu_version(Tokenizer& tokenizer, std::string icu_version) {
    tokenizer.icu_version_ = std::move(icu_version);
  }
};

/// Normalizes a text as the built-in tokenizers of that version do: NFKC_Casefold, with the additions that
/// docs/text.md lists. Throws `InvalidInput` if the text is not UTF-8.
inline std::string fold_text(std::string_view text, int tokenizer_version = Tokenizer::latest_version) {
  detail::check_tokenizer_version(tokenizer_version);
  detail::StringSink sink;
  detail::NfkcCasefoldNormalizer(detail::CharacterTable(tokenizer_version), sink).normalize(text);
  return std::move(sink.output);
}

}  // namespace halfspace
