// A text is rejected if and only if it is not UTF-8. Otherwise its tokens concatenate to its normalized form
// without the spaces, and `fit` and `transform` agree.
#include <cstdlib>
#include <halfspace/tfidf.hpp>

namespace hs = halfspace;

namespace {

std::string remove_spaces(std::string_view normalized, int version) {
  const hs::detail::CharacterTable table(version);
  std::string result;
  while (!normalized.empty()) {
    const auto [code_point, length] = hs::detail::decode_utf8(normalized);
    if (length == 0) std::abort();
    const auto character = table.find_character(code_point);
    if (!character || character->get_kind() != hs::detail::CharacterKind::space)
      result += normalized.substr(0, length);
    normalized.remove_prefix(length);
  }
  return result;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const std::string_view input(bytes, size);
  const std::string_view text = input.substr(0, hs::detail::get_valid_utf8_length(input));
  try {
    std::ignore = hs::Tokenizer::words()(input);
    if (text != input) std::abort();
  } catch (const hs::InvalidInput&) {
    if (text == input) std::abort();
  }
  for (int version = 1; version <= hs::Tokenizer::latest_version; ++version) {
    const std::string expected = remove_spaces(hs::fold_text(text, version), version);
    for (const hs::Tokenizer& tokenizer : {hs::Tokenizer::standard(), hs::Tokenizer::whitespace()}) {
      std::string joined;
      for (const std::string& token : tokenizer.with_version(version)(text)) joined += token;
      if (joined != expected) std::abort();
    }
  }
  const std::array<std::string_view, 2> documents{text, "another document"};
  const hs::TfidfOptions options{.max_ngram = 1 + static_cast<int>(size % 3),
                                 .stop_words = {"a b"},
                                 .threads = 1,
                                 .char_ngrams = hs::CharNgrams{}};
  const auto fit = hs::TfidfVectorizer<double>(options).fit(documents);
  if ((fit.model.transform(documents) - fit.features).norm() != 0) std::abort();
  return 0;
}
