#include "support/catch.hpp"

namespace {

Strings split_lines(const std::string& text, const std::optional<std::string>& record_marker = {}) {
  std::istringstream stream(text);
  hs::LineReader reader(hs::make_byte_source(stream, "text"), "text", 1 << 20);
  if (record_marker) reader.set_record_marker(*record_marker);
  Strings lines;
  while (const auto line = reader.read_line()) lines.emplace_back(*line);
  return lines;
}

}  // namespace

TEST_CASE("Lines end in LF, CR LF or CR") {
  for (const char* text : {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "a\n\r\nb"})
    CHECK(split_lines(text) == Strings{"a", "", "b"});
  CHECK(split_lines("").empty());
}

TEST_CASE("A CR among LF line endings ends a line only before a record") {
  CHECK(split_lines("a\tx\rb\ty\rz\n") == Strings{"a\tx\rb\ty\rz"});
  CHECK(split_lines("a\tx\rb\ty\rz\n", "\t") == Strings{"a\tx", "b\ty\rz"});
  CHECK(split_lines("a\rb\nc", "") == Strings{"a", "b", "c"});
}

TEST_CASE("LF line endings are recognized after many CR line endings") {
  std::string text;
  for (int k = 0; k < 200'000; ++k) text += "a\r";
  const Strings lines = split_lines(text + "b\nc\r\nd\n");
  REQUIRE(lines.size() == 200'003);
  CHECK(Strings(lines.end() - 4, lines.end()) == Strings{"a", "b", "c", "d"});
}
