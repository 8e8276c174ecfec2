// The TFID section, which holds a `TfidfModel`. Format 1 lacks the versions and the character n-grams.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "halfspace/serialization/fields.hpp"
#include "halfspace/tfidf.hpp"

namespace halfspace::detail {

inline void write_token_table(FieldWriter& out, const TokenTable& table) {
  out.write_count(table.size() - 1);
  for (Index id = 1; id < table.size(); ++id) out.write_string(table[id]);
}

inline TokenTable read_token_table(FieldReader& in) {
  const Index count = in.read_count(sizeof(std::uint32_t) + 1);
  TokenTable table;
  table.reserve(count);
  for (Index id = 1; id <= count; ++id) {
    const std::string_view text = in.read_string();
    in.check(!text.empty() && table.add_unpadded(text) == id,
             "a token or character n-gram is empty or duplicated");
  }
  return table;
}

inline void write_vocabulary(FieldWriter& out, const Vocabulary& vocabulary) {
  const TermDictionary& terms = vocabulary.get_terms();
  write_token_table(out, terms.tokens);
  out.write_count(terms.word_ngrams.size());
  Buffer<int> ids;
  ids.reserve(2 * terms.word_ngrams.size());
  for (const Ngram& ngram : terms.word_ngrams) {
    ids.push_back(ngram.prefix);
    ids.push_back(ngram.token);
  }
  out.write_numbers(ids.data(), ids.size());
  write_token_table(out, terms.char_ngrams);
  out.write_count(vocabulary.get_column_map().size());
  out.write_numbers(vocabulary.get_column_map().terms.data(), vocabulary.get_column_map().size());
}

inline void read_word_ngrams(FieldReader& in, int max_length, TermDictionary& terms) {
  Buffer<int> lengths(terms.size(), 1);
  // Indexed by last token. The prefixes ascend, so this finds duplicates.
  Buffer<int> last_prefixes(terms.size(), 0);
  Ngram previous{0, 0};
  for (Index remaining = in.read_count(sizeof(Ngram)); remaining > 0; --remaining) {
    const Ngram ngram{in.read_number<int>(), in.read_number<int>()};
    in.check(ngram.prefix > 0 && ngram.prefix >= previous.prefix && ngram.prefix < terms.size() &&
                 ngram.token > 0 && terms.is_token(ngram.token) && lengths[ngram.prefix] < max_length &&
                 std::exchange(last_prefixes[ngram.token], ngram.prefix) != ngram.prefix,
             "a word n-gram is duplicated, out of order or too long, or has an invalid id");
    lengths.push_back(lengths[ngram.prefix] + 1);
    terms.word_ngrams.push_back(previous = ngram);
  }
}

inline Vocabulary read_vocabulary(FieldReader& in, const TfidfOptions& options) {
  const CharNgrams char_ngrams = get_char_ngrams(options);
  TermDictionary terms;
  terms.tokens = read_token_table(in);
  read_word_ngrams(in, get_max_token_ngram(options.max_ngram, char_ngrams), terms);
  if (in.get_format() > 1) terms.char_ngrams = read_token_table(in);
  in.check(char_ngrams.is_enabled() || !terms.has_char_ngrams(),
           "the vocabulary has character n-grams, but char_ngrams is off");
  in.check(terms.size() < max_int, "the number of terms exceeds the range of int");
  Buffer<int> column_terms(in.read_count(sizeof(int)));
  int previous = 0;
  for (int& term : column_terms) {
    term = in.read_number<int>();
    in.check(term > std::exchange(previous, term) && term < terms.size(),
             "a column's term is out of order or out of range");
  }
  return {std::move(terms), std::move(column_terms)};
}

/// All options but the tokenizer and the thread count.
inline void write_tfidf_options(FieldWriter& out, const TfidfOptions& options) {
  out.write_byte(options.min_ngram);
  out.write_byte(options.max_ngram);
  out.write_byte(options.tf);
  out.write_byte(options.idf);
  out.write_byte(options.norm);
  out.write_number<std::int64_t>(options.min_df.value_or(0));
  out.write_number(options.max_df);
  out.write_number<std::int64_t>(options.max_terms.value_or(0));
  out.write_strings(options.stop_words);
  const CharNgrams char_ngrams = get_char_ngrams(options);
  out.write_byte(char_ngrams.min_length);
  out.write_byte(char_ngrams.max_length);
  out.write_number(char_ngrams.weight);
}

inline TfidfOptions read_tfidf_options(FieldReader& in) {
  TfidfOptions options;
  options.min_ngram = in.read_number<std::uint8_t>();
  options.max_ngram = in.read_number<std::uint8_t>();
  options.tf = in.read_enum(Tf::binary);
  options.idf = in.read_enum(Idf::none);
  options.norm = in.read_enum(Norm::none);
  if (const auto min_df = in.read_number<std::int64_t>(); min_df != 0) options.min_df = min_df;
  options.max_df = in.read_number<double>();
  if (const auto max_terms = in.read_number<std::int64_t>(); max_terms != 0) options.max_terms = max_terms;
  options.stop_words = in.read_strings();
  options.char_ngrams = in.get_format() == 1
                            ? CharNgrams::off()
                            : CharNgrams{in.read_number<std::uint8_t>(), in.read_number<std::uint8_t>(),
                                         in.read_number<double>()};
  check_options(options);
  return options;
}

inline TokenizerVersions read_tokenizer_versions(FieldReader& in) {
  if (in.get_format() == 1) return get_versions(Tokenizer().with_version(1));
  TokenizerVersions versions{in.read_number<std::uint8_t>(), std::string(in.read_string()),
                             std::string(in.read_string())};
  if (versions.tokenizer > Tokenizer::latest_version) {
    in.throw_error(
        "the model needs tokenizer version {}, and this release has versions up to {}; upgrade halfspace",
        versions.tokenizer, Tokenizer::latest_version);
  }
  in.check(versions.tokenizer >= 1 &&
               versions.unicode == Tokenizer().with_version(versions.tokenizer).unicode_version(),
           "the tokenizer version does not match the Unicode version");
  return versions;
}

/// The tokenizer that the caller has supplied for `name`, or else the built-in one.
inline Tokenizer resolve_tokenizer(const FieldReader& in, std::string_view name,
                                   const std::optional<Tokenizer>& supplied) {
  if (supplied && supplied->name() != name)
    in.throw_error("the model was trained with the tokenizer {}, not {}", quote_text(name),
                   quote_text(supplied->name()));
  const std::optional<Tokenizer> tokenizer = supplied ? supplied : Tokenizer::built_in(name);
  if (!tokenizer)
    in.throw_error("the model was trained with the tokenizer {}, which has to be passed to load",
                   quote_text(name));
  return *tokenizer;
}

template <class Scalar>
void write_tfidf_section(FieldWriter& out, const TfidfModel<Scalar>& model) {
  out.write_string(model.options().tokenizer.name());
  out.write_byte(model.versions().tokenizer);
  out.write_string(model.versions().unicode);
  out.write_string(model.versions().icu);
  write_tfidf_options(out, model.options());
  write_vocabulary(out, TfidfAccess::get_vocabulary(model));
  out.write_numbers(model.idf().data(), model.size());
}

/// `find_tokenizer(name)` returns the tokenizer that the caller supplies for the name in the file, if any.
template <class Scalar, class FindTokenizer>
TfidfModel<Scalar> read_tfidf_section(FieldReader& in, const FindTokenizer& find_tokenizer) {
  constexpr Scalar max_idf = 1e6;  // Far above any learned value, and low enough that a row's norm is finite.
  const std::string_view name = in.read_string();
  const Tokenizer tokenizer = resolve_tokenizer(in, name, find_tokenizer(name));
  TokenizerVersions versions = read_tokenizer_versions(in);
  TfidfOptions options = read_tfidf_options(in);
  options.tokenizer = tokenizer.with_version(versions.tokenizer);
  Vocabulary vocabulary = read_vocabulary(in, options);
  auto idf = in.read_matrix<typename TfidfModel<Scalar>::Vector>(vocabulary.get_column_map().size(), 1);
  in.check((idf.array() >= 0 && idf.array() < max_idf).all(), "an IDF is out of range");
  return TfidfAccess::make_model<Scalar>(options, std::move(versions), std::move(vocabulary), std::move(idf));
}

}  // namespace halfspace::detail
