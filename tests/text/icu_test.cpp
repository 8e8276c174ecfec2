// Compares the generated Unicode tables with ICU, and tests the ICU tokenizer.
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <halfspace/icu_tokenizer.hpp>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

icu::UnicodeString normalize_with_icu(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)
      ->normalize(text, status)
      .findAndReplace(u"’", u"'");
}

bool matches_icu_normalization(const icu::UnicodeString& text, int version) {
  std::string original;
  std::string expected;
  return hs::fold_text(text.toUTF8String(original), version) ==
         normalize_with_icu(text).toUTF8String(expected);
}

/// Whether both ICU and the tables of that tokenizer version have the character.
bool is_assigned(UChar32 code_point, int version) {
  std::array<std::uint8_t, 4> age{};
  u_charAge(code_point, age.data());
  const int major_version = std::stoi(std::string(hs::Tokenizer().with_version(version).unicode_version()));
  return age[0] > 0 && std::pair<int, int>(age[0], age[1]) <= std::pair(major_version, 0) &&
         !U_IS_SURROGATE(static_cast<unsigned>(code_point));
}

bool matches_icu_properties(hs::detail::Character character) {
  using Kind = hs::detail::CharacterKind;
  const auto code_point = static_cast<UChar32>(character.code_point);
  const std::uint32_t category = U_GET_GC_MASK(code_point);
  const Kind expected = (category & (U_GC_Z_MASK | U_GC_CC_MASK | U_GC_CF_MASK)) != 0 ? Kind::space
                        : (category & U_GC_M_MASK) != 0                               ? Kind::mark
                        : (category & (U_GC_L_MASK | U_GC_N_MASK)) != 0               ? Kind::word
                                                                                      : Kind::symbol;
  Kind actual = character.get_kind();
  if (actual == Kind::unspaced) actual = Kind::word;
  if (actual > Kind::mark) actual = Kind::symbol;
  return actual == expected && character.get_combining_class() == u_getCombiningClass(code_point);
}

}  // namespace

TEST_CASE("The normalization and properties of every code point match ICU") {
  const int version = GENERATE(1, 2);
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeSet version_2_overrides(
      u"[[[:Mn:]&[[:scx=Arab:][:sc=Hebr:]]]\\u0640\\u0307\\u200B\\u2044™℠№℡℻\\U0001F16A-\\U0001F16C]",
      status);
  REQUIRE(U_SUCCESS(status));
  const icu::Normalizer2& decomposer = *icu::Normalizer2::getNFKDInstance(status);
  std::vector<UChar32> mismatches;
  for (UChar32 code_point = 0; code_point <= 0x10FFFF; ++code_point) {
    if (!is_assigned(code_point, version)) continue;
    const icu::UnicodeString text(code_point);
    const bool is_overridden = version == 2 && version_2_overrides.containsSome(
                                                   decomposer.normalize(text, status).append(text)) != 0;
    if (!is_overridden && !matches_icu_normalization(text, version)) mismatches.push_back(code_point);
    const auto character =
        hs::detail::CharacterTable(version).find_character(static_cast<char32_t>(code_point));
    if (character && !matches_icu_properties(*character)) mismatches.push_back(code_point);
  }
  CAPTURE(version, mismatches);
  CHECK(mismatches.empty());
}

TEST_CASE("The normalization of random sequences of starters and marks matches ICU") {
  const int version = GENERATE(1, 2);
  std::u32string alphabet =
      U"aEsω="
      U"ハﾊﾞ가각क\u0301\u0323\u0327\u0308\u0338\u0345\u093C\u3099\u1100\u1161\u11A8\u0B47\u0B3E\u00AD\u200Dẛǖ"
      U" ";
  if (version == 1) alphabet += U'İ';
  RandomGenerator generator(1);
  for (int trial = 0; trial < 20000; ++trial) {
    icu::UnicodeString text;
    for (Index remaining = 1 + generator.uniform_index(6); remaining > 0; --remaining)
      text += static_cast<UChar32>(
          alphabet[static_cast<std::size_t>(generator.uniform_index(std::ssize(alphabet)))]);
    if (!matches_icu_normalization(text, version)) FAIL("trial " << trial);
  }
  CHECK(hs::fold_text("A\u0301", version) == "á");
}

TEST_CASE("The ICU tokenizer segments before it normalizes") {
  const hs::Tokenizer tokenize = hs::icu_tokenizer();
  CHECK(tokenize("我们喜欢 iPhone！") == Strings{"我们", "喜欢", "iphone", "!"});
  CHECK(tokenize("ฉันทำงานที่สำนักงาน") == Strings{"ฉัน", "ทำงาน", "ที่", "สำนักงาน"});
  CHECK(tokenize("ท\u0E4D\u0E32งาน") == Strings{"ทำงาน"});
  CHECK(tokenize("İyi a\u200Bb ＳＶＭ 👩\u200D💻") == Strings{"iyi", "a", "b", "svm", "👩\u200D💻"});
  CHECK(tokenize.with_version(1)("ทำ").front().starts_with("ท\u0E4D"));
  CHECK(tokenize.icu_version().starts_with(U_ICU_VERSION_SHORT));
  CHECK(hs::Tokenizer().icu_version().empty());
}

TEST_CASE("A model that uses the ICU tokenizer can be saved and loaded") {
  const hs::Tokenizer tokenizer = hs::icu_tokenizer();
  const auto model = hs::TextClassifier<float>({.terms = {.tokenizer = tokenizer}})
                         .fit({"我们喜欢", "我们讨厌"}, {"good", "poor"})
                         .model;
  std::istringstream file(serialize_model(model));
  const auto loaded = hs::load<hs::TextModel<float>>(file, tokenizer);
  CHECK(loaded.predict("讨厌") == "poor");
  CHECK(loaded.tfidf().versions().icu == tokenizer.icu_version());
}

TEST_CASE("A format 1 model that uses the ICU tokenizer keeps the scores of release 0.1") {
  const auto path = std::filesystem::path(HALFSPACE_FIXTURES) / "format-1-icu.hs";
  const auto original = hs::load<hs::TextModel<float>>(path, hs::icu_tokenizer());
  std::istringstream resaved(serialize_model(original));
  for (const auto& model : {original, hs::load<hs::TextModel<float>>(resaved, hs::icu_tokenizer())}) {
    const hs::TokenizerVersions& versions = model.tfidf().versions();
    CHECK((versions.tokenizer == 1 && versions.unicode == "15.0.0" && versions.icu.empty()));
    check_values(model.decision_function({"İyi", "Acme™ น้ำ"}).col(0), {-0.27735008, 0.53452249}, 1e-7);
  }
}
