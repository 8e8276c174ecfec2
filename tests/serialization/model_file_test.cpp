#include <locale>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/temporary_directory.hpp"

namespace {

template <class Model>
Model load_from_bytes(const std::string& bytes, const hs::TokenizerSource& tokenizer = {}) {
  std::istringstream stream(bytes);
  return hs::load<Model>(stream, tokenizer);
}

hs::TextModel<float> make_small_text_model(hs::Tokenizer tokenizer = {}) {
  const hs::TextOptions options{.terms = {.stop_words = {"the"}, .tokenizer = std::move(tokenizer)}};
  return hs::TextClassifier<float>(options)
      .fit({"the warm soup", "很好", "cold soup", "太差"}, {"好", "好", "poor", "poor"})
      .model;
}

std::string get_body(const std::string& file_bytes) { return file_bytes.substr(20, file_bytes.size() - 24); }

std::string make_frame(const std::string& body) {
  std::ostringstream stream;
  hs::detail::write_frame(stream, [&](hs::detail::FieldWriter& out) { out.write_bytes(body); });
  return stream.str();
}

struct GermanNumbers : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

}  // namespace

TEMPLATE_TEST_CASE("A loaded model gives bit-identical scores", "", float, double) {
  const Dataset set = make_random_dataset({.classes = GENERATE(2, 12)});
  const auto model = hs::LogisticRegression<TestType>().fit(set.X, set.y).model;
  const TemporaryDirectory directory;
  std::filesystem::create_directory(directory.path("数据"));
  hs::save(model, directory.path("数据/模型.hs"));
  const auto loaded = hs::load<hs::LinearModel<TestType, int>>(directory.path("数据/模型.hs"));
  CHECK(loaded.decision_function(set.X) == model.decision_function(set.X));
  CHECK(loaded.predict_proba(set.X) == model.predict_proba(set.X));
  const auto as_text = load_from_bytes<hs::LinearModel<double, std::string>>(serialize_model(model));
  CHECK(as_text.classes().back() == std::to_string(model.classes().back()));
}

TEST_CASE("A text model's file is self-contained") {
  const auto model = make_small_text_model();
  const auto loaded = load_from_bytes<hs::TextModel<float>>(serialize_model(model));
  CHECK(loaded.predict("很好") == "好");
  CHECK(loaded.decision_function({"warm the soup"}) == model.decision_function({"warm soup"}));
  CHECK(serialize_model(loaded) == serialize_model(model));
  CHECK(load_from_bytes<hs::TfidfModel<float>>(serialize_model(model.tfidf())).idf() == model.tfidf().idf());
}

TEST_CASE("Several models can be read from one stream") {
  std::istringstream stream(serialize_model(make_small_text_model()) +
                            serialize_model(make_small_text_model().linear()));
  const auto text = hs::load<hs::TextModel<float>>(stream);
  CHECK(hs::load<hs::LinearModel<float, std::string>>(stream).features() == text.tfidf().size());
}

TEST_CASE("A file of another kind is rejected") {
  const std::string text = serialize_model(make_small_text_model());
  const std::string numbers = serialize_model(hs::LinearModel<double, int>::zero({-1, 300}, 2));
  CHECK_THROWS_WITH((load_from_bytes<hs::LinearModel<float, std::string>>(text)),
                    contains_text("holds a TextModel"));
  CHECK_THROWS_WITH((load_from_bytes<hs::TextModel<float, int>>(text)), contains_text("string labels"));
  CHECK_THROWS_WITH((load_from_bytes<hs::LinearModel<float, int>>(numbers)), contains_text("lose digits"));
  CHECK_THROWS_WITH((load_from_bytes<hs::LinearModel<double, std::int8_t>>(numbers)), contains_text("'300'"));
  CHECK_THROWS_WITH((load_from_bytes<hs::LinearModel<double, unsigned>>(numbers)), contains_text("'-1'"));
  CHECK_THROWS_WITH(load_from_bytes<hs::TextModel<float>>("good\ttext\n"),
                    contains_text("not a halfspace model"));
}

TEST_CASE("A model runs only with the tokenizer that it was trained with") {
  const auto keep_unsplit = [](std::string_view text) { return std::array{text}; };
  const std::string bytes = serialize_model(make_small_text_model({"whole", keep_unsplit}));
  CHECK(load_from_bytes<hs::TextModel<float>>(bytes, hs::Tokenizer("whole", keep_unsplit)).predict("太差") ==
        "poor");
  CHECK_THROWS_WITH(load_from_bytes<hs::TextModel<float>>(bytes),
                    contains_text("'whole', which has to be passed to load"));
  CHECK_THROWS_WITH(load_from_bytes<hs::TextModel<float>>(bytes, hs::Tokenizer("other", keep_unsplit)),
                    contains_text("'whole', not 'other'"));
}

TEST_CASE("A corrupt or truncated model is rejected") {
  const std::string bytes = serialize_model(make_small_text_model());
  CHECK(hs::detail::compute_crc32("The quick brown fox jumps over the lazy dog") == 0x414FA339);
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    std::string changed = bytes;
    changed[offset] = static_cast<char>(changed[offset] ^ 0x10);
    REQUIRE_THROWS_AS(load_from_bytes<hs::TextModel<float>>(bytes.substr(0, offset)), hs::FileError);
    REQUIRE_THROWS_AS(load_from_bytes<hs::TextModel<float>>(changed), hs::FileError);
  }
}

TEST_CASE("An out-of-range count is rejected even if the checksum is valid") {
  std::string body = get_body(serialize_model(hs::LinearModel<double, int>::zero({0, 1}, 2)));
  body.replace(body.size() - 20, 4, "\xFF\xFF\xFF\x7E");
  CHECK_THROWS_WITH((load_from_bytes<hs::LinearModel<double, int>>(make_frame(body))),
                    contains_text("the count 2130706431") && contains_text("exceeds the 16 bytes"));
}

TEST_CASE("An unknown section is skipped only if its tag starts with a lowercase letter") {
  using Model = hs::LinearModel<double, int>;
  const std::string body = get_body(serialize_model(Model::zero({0, 1}, 2)));
  const std::string length_and_content("\2\0\0\0\0\0\0\0ab", 10);
  CHECK(load_from_bytes<Model>(make_frame("note" + length_and_content + body)).features() == 2);
  CHECK_THROWS_WITH(load_from_bytes<Model>(make_frame(body + "NEXT" + length_and_content)),
                    contains_text("'NEXT'") && contains_text("later version"));
  CHECK_THROWS_WITH(load_from_bytes<Model>(make_frame(body + body)), contains_text("occurs twice"));
}

TEST_CASE("Table and LIBSVM schemas are saved and validated") {
  using enum hs::ColumnRole;
  hs::ModelFile<double, int> file{.linear = hs::LinearModel<double, int>::zero({0, 1}, 2)};
  file.table_schema = {';', true, true,
                       ',', true, {{2, "y", numeric}, {1, "x", numeric}, {0, "kind", label}}};
  file.libsvm_schema = {1, 1, 9, {{1, 7}}, 2};
  const auto loaded = load_from_bytes<hs::ModelFile<double, int>>(serialize_model(file));
  CHECK(loaded.table_schema == file.table_schema);
  CHECK(loaded.libsvm_schema == file.libsvm_schema);
  file.table_schema->columns[0].position = 1;
  CHECK_THROWS_WITH(serialize_model(file), contains_text("position 1 is repeated"));
  file.table_schema->columns[0] = {2, "y", ignored};
  CHECK_THROWS_WITH(serialize_model(file), contains_text("1 numeric columns"));
}

TEST_CASE("Files do not depend on the locale, and do not change it") {
  const Dataset set = make_1d_dataset({0.5, 1234.5}, {1000, 2000});
  const auto round_trip = [&] {
    std::stringstream data;
    hs::write_libsvm(set.X, set.y, data);
    const auto read = hs::read_libsvm(data);
    return data.str() + serialize_model(load_from_bytes<hs::LinearModel<double, int>>(
                            serialize_model(hs::LinearSVM<double>().fit(read.X, read.y).model)));
  };
  const std::string classic = round_trip();
  const std::locale german(std::locale::classic(), new GermanNumbers);
  const std::locale before = std::locale::global(german);
  const std::string localized = round_trip();
  CHECK(std::locale::global(before) == german);
  CHECK(localized == classic);
}

TEST_CASE("Format 1 files load completely and convert to the current format") {
  const std::filesystem::path fixtures = HALFSPACE_FIXTURES;
  const auto text = hs::load<hs::ModelFile<float>>(fixtures / "format-1-text.hs");
  const hs::TextModel<float> model(text.tfidf.value(), text.linear.value());
  CHECK(model.predict(Strings{"很好吃", "cold soup", "average"}) == Strings{"good", "poor", "一般"});
  check_values(model.predict_proba({"the cold soup"}).row(0), {0.2768043, 0.5211151, 0.2020806}, 1e-6);
  const auto migrated = load_from_bytes<hs::TextModel<float>>(serialize_model(text));
  CHECK(migrated.predict_proba({"the cold soup"}) == model.predict_proba({"the cold soup"}));

  const auto numbers = hs::load<hs::ModelFile<double, int>>(fixtures / "format-1-numbers.hs");
  check_hyperplane(numbers.linear.value(), {0.5, 0.5}, -2);
  CHECK((numbers.input_names == Strings{"width", "height"} && numbers.label_name == "label"));
  CHECK(load_from_bytes<hs::ModelFile<double, int>>(serialize_model(numbers)).input_names ==
        numbers.input_names);
}

TEST_CASE("Format 2 files load with their schemas") {
  const std::filesystem::path fixtures = HALFSPACE_FIXTURES;
  const auto text = hs::load<hs::ModelFile<float>>(fixtures / "format-2-text.hs");
  const hs::TextModel<float> model(text.tfidf.value(), text.linear.value());
  check_values(model.decision_function(Strings{"cold soups"}).row(0), {0.6404008}, 1e-6);
  CHECK(text.table_schema.value().find_positions(hs::ColumnRole::label) == std::vector<hs::Index>{2});

  const auto numbers = hs::load<hs::ModelFile<double, int>>(fixtures / "format-2-numbers.hs");
  check_hyperplane(numbers.linear.value(), {0.5, 0.5}, -2);
  CHECK(numbers.libsvm_schema.value().index_base == 1);
}
