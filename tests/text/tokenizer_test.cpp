#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

std::string encode_code_point(char32_t code_point) {
  std::string bytes(4, ' ');
  bytes.resize(static_cast<std::size_t>(hs::detail::encode_utf8(code_point, bytes.data())));
  return bytes;
}

/// A polynomial hash of the tokens of a text that contains every code point between a letter and a digit.
std::uint64_t hash_tokens_of_all_code_points(const hs::Tokenizer& tokenizer) {
  std::string text;
  for (char32_t code_point = 0; code_point < 0x110000; ++code_point) {
    if (code_point < 0xD800 || code_point >= 0xE000) text += 'a' + encode_code_point(code_point) + '1';
  }
  std::uint64_t hash = 0;
  for (const std::string& token : tokenizer(text)) {
    for (const char byte : token + ' ') hash = hash * 1099511628211U + static_cast<unsigned char>(byte);
  }
  return hash;
}

}  // namespace

TEST_CASE("The standard tokenizer splits words, unspaced characters and symbols") {
  const hs::Tokenizer tokenize;
  CHECK(tokenize("好差") == Strings{"好", "差"});
  CHECK(tokenize("买了iPhone，很好") == Strings{"买", "了", "iphone", ",", "很", "好"});
  CHECK(tokenize("किताब") == Strings{"किताब"});
  CHECK(tokenize("한국어 말") == Strings{"한국어", "말"});
  CHECK(tokenize("ที่นี่ ๑๒") == Strings{"ที่", "นี่", "๑๒"});
  CHECK(tokenize("Don’t 'quote' rock'n'roll, a''b 好'好") ==
        Strings{"don't", "'", "quote", "'", "rock'n'roll", ",", "a", "'", "'", "b", "好", "'", "好"});
  CHECK(tokenize("x_1=35!!\t😀\r\n") == Strings{"x", "_", "1", "=", "35", "!", "!", "😀"});
  CHECK(tokenize("soft\u00ADhyphen no\u00A0break") == Strings{"softhyphen", "no", "break"});
  CHECK(tokenize(std::string("a\0b", 3)) == Strings{"a", "b"});
  CHECK(tokenize("").empty());
}

TEST_CASE("Spellings of a word normalize to one token") {
  const hs::Tokenizer tokenize;
  CHECK(tokenize("caf\u00E9") == tokenize("cafe\u0301"));
  CHECK(tokenize("ＳＶＭ") == Strings{"svm"});
  CHECK(tokenize("ÉCOLE Straße") == Strings{"école", "strasse"});
  CHECK(tokenize("ﾊﾞｽ") == tokenize("バス"));
  CHECK(tokenize("バス") != tokenize("ハス"));
  CHECK(tokenize("\u1112\u1161\u11AB") == Strings{"한"});
  CHECK(tokenize("a\u0301\u0323") == tokenize("a\u0323\u0301"));
  CHECK(tokenize("İyi İYİ I\u0307yi i\u0307yi") == Strings(4, "iyi"));
  CHECK(tokenize("جَمِيل جمـــيل") == Strings(2, "جميل"));
  CHECK(tokenize("\u0627\u064E\u0654") == Strings{"\u0623"});  // Hamza is not an optional mark.
  CHECK(tokenize("שָׁלוֹם \uFB2Aלום") == Strings(2, "שלום"));
  CHECK(tokenize("\U00010D50\U00010D71") == Strings{"\U00010D70\U00010D71"});  // Garay, from Unicode 16.
}

TEST_CASE("Symbols and zero-width spaces do not join words") {
  const hs::Tokenizer tokenize;
  CHECK(tokenize("Acme™ №5 acme\u200Bmoney") == Strings{"acme", "™", "№", "5", "acme", "money"});
  CHECK(tokenize("1½") == Strings{"1", "1", "⁄", "2"});
  CHECK(hs::Tokenizer::words()("Acme™ acme\u200Bmoney") == Strings{"acme", "acme", "money"});
}

TEST_CASE("A number with separators is one token") {
  const hs::Tokenizer tokenize;
  CHECK(tokenize("2.5 1,000.50 v1.2.3 ２．５") == Strings{"2.5", "1,000.50", "v1.2.3", "2.5"});
  CHECK(tokenize("2. 5 1..2 a.1 .5") == Strings{"2", ".", "5", "1", ".", ".", "2", "a", ".", "1", ".", "5"});
}

TEST_CASE("An emoji sequence is one token") {
  const hs::Tokenizer tokenize;
  const std::string emoji = GENERATE("👍🏽", "👩🏽\u200D💻", "👨\u200D👩\u200D👧", "🇫🇮", "1\u20E3", "#\u20E3",
                                     "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F");
  CHECK(tokenize("a" + emoji + emoji + "b") == Strings{"a", emoji, emoji, "b"});
  CHECK(tokenize("🏳\uFE0F\u200D🌈 ❤\uFE0F") == Strings{"🏳\u200D🌈", "❤"});
  CHECK(tokenize("a\u200Db 😀\u200Dc 😀\u200D") == Strings{"ab", "😀", "c", "😀"});
  CHECK(hs::Tokenizer::words()("👩🏽\u200D💻 🇫🇮 ok") == Strings{"ok"});
}

TEST_CASE("Version 1 tokenizes as release 0.1 did") {
  const hs::Tokenizer tokenize = hs::Tokenizer::standard().with_version(1);
  CHECK(tokenize("İyi Acme™ a\u200Bb 2.5 👩\u200D💻") ==
        Strings{"i\u0307yi", "acmetm", "ab", "2", ".", "5", "👩", "💻"});
  CHECK(tokenize.unicode_version() == "15.0.0");
  // The expected hash was computed with release 0.1.
  CHECK(hash_tokens_of_all_code_points(tokenize) == 18296614176880720301U);

  CHECK_THROWS_WITH(tokenize.with_version(hs::Tokenizer::latest_version + 1), contains_text("version"));
}

TEST_CASE("A custom tokenizer receives the tokenizer version") {
  const hs::Tokenizer tokenize(
      "whole", [](std::string_view text, int version) { return Strings{hs::fold_text(text, version)}; });
  CHECK(tokenize("A™") == Strings{"a™"});
  CHECK(tokenize.with_version(1)("A™") == Strings{"atm"});
  CHECK_THROWS_WITH(hs::Tokenizer("standard", [](std::string_view) { return Strings{}; }),
                    contains_text("must not be empty or built in"));
}

TEST_CASE("The words and whitespace tokenizers") {
  CHECK(hs::Tokenizer::words()("Don't a x_1, é 很好 3.50") == Strings{"don", "x_1", "很好", "50"});
  CHECK(hs::Tokenizer::whitespace()("我们 喜欢\u3000C++ 。") == Strings{"我们", "喜欢", "c++", "。"});
}

TEST_CASE("A token does not depend on its offset in the document") {
  const hs::Tokenizer tokenize;
  const Strings pieces{"a", "It's", "好", "É\u0323", "!", "ﷺ", std::string(70, 'Q'), "१२", "2.5", "🇫🇮🇫"};
  RandomGenerator generator(GENERATE(range(0, 20)));
  std::string document;
  Strings expected;
  for (int count = 0; count < 150; ++count) {
    const std::string& piece = pieces[static_cast<std::size_t>(generator.uniform_index(std::ssize(pieces)))];
    document += piece + std::string(static_cast<std::size_t>(1 + generator.uniform_index(3)), ' ');
    for (const std::string& token : tokenize(piece)) expected.push_back(token);
  }
  CHECK(tokenize(document) == expected);
}

TEST_CASE("Invalid UTF-8 is rejected with its byte offset") {
  const std::string invalid =
      GENERATE("\xFF", "\xC0\x80", "\xE4\xB8", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\x80");
  CHECK_THROWS_WITH(hs::TfidfVectorizer<double>().fit(Strings{"valid", "ab " + invalid}),
                    contains_text("document 1: byte 3"));
}

TEST_CASE("Tokens do not depend on the alignment of the scanner's blocks") {
  const std::string text = "a bb é x 好 cafe\u0301 don't z ＡＢ q 2.5";
  for (const hs::Tokenizer& tokenizer : {hs::Tokenizer::standard(), hs::Tokenizer::words()}) {
    for (std::size_t space_count = 1; space_count < 130; ++space_count)
      CHECK(tokenizer(std::string(space_count, ' ') + text) == tokenizer(text));
  }
  CHECK(hs::Tokenizer::words()(text) == Strings{"bb", "café", "don", "ab"});
}

TEST_CASE("The fast path for Han characters agrees with the general path") {
  const hs::Tokenizer tokenize;
  std::string text;
  Strings expected;
  for (char32_t code_point = 0x4D00; code_point < 0xA100; ++code_point) {
    std::string character = encode_code_point(code_point);
    if (code_point % 29 == 0) character += "\u0301";
    if (code_point >= 0xA000) character += ' ';
    text += character;
    for (const std::string& token : tokenize(character)) expected.push_back(token);
  }
  CHECK(tokenize(text) == expected);
}
