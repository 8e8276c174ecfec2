#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/temporary_directory.hpp"

namespace {
hs::LibsvmData<double> parse_libsvm(const std::string& text, const hs::LibsvmOptions& options = {}) {
  std::istringstream stream(text);
  return hs::read_libsvm(stream, options, "data.svm");
}
}  // namespace

TEST_CASE("Every LIBSVM dialect gives the same matrix and labels") {
  const std::string text =
      GENERATE("1 0:1 2:3\n-1\n", "1 0:1 2:3\r\n-1\r\n", "1 0:1 2:3\r-1\r", "1 0:1 2:3\r-1\n",
               "\xEF\xBB\xBF"
               "1 0:1 2:3\n-1",
               "# title\n\n1 0:1 2:3 # 9:9\n \n-1 #\n", "+1\tqid:4  2:3e0 0:+1.\n-1.0 qid:4 1:1e-999\n");
  const auto data = parse_libsvm(text);
  CHECK(Eigen::MatrixXd(data.X) == Eigen::MatrixXd{{1, 0, 3}, {0, 0, 0}});
  CHECK(data.y == std::vector<std::int64_t>{1, -1});
}

TEST_CASE("Index k is column k, and an index unseen in training adds nothing") {
  const auto train = parse_libsvm("1 0:1 2:1\n-1 1:1\n");
  const auto model = hs::LinearSVM<double>().fit(train.X, train.y).model;
  const auto scores =
      model.decision_function(parse_libsvm("1 2:1\n1 9:1\n", {.features = model.features()}).X);
  check_values(scores.col(0), {model.weights()[2] + model.bias(), model.bias()});
}

TEST_CASE("An invalid LIBSVM line is rejected with its file, line and token") {
  const std::string token = GENERATE("2:", "2:nan", "2:inf", "2:1e999", "2:1,5", "2:0x1", "2:1e", "-2:1", "2",
                                     "4294967297:1", "2000000000:1", "99999999999999999999999:1");
  CHECK_THROWS_WITH(parse_libsvm("1 1:1\n\n1 " + token + "\n"),
                    contains_text("data.svm, line 3") && contains_text("'" + token + "'"));
  CHECK_THROWS_WITH(parse_libsvm("1 2:1 2:3\n"),
                    contains_text("line 1") && contains_text("index 2 occurs twice"));
  CHECK_THROWS_WITH(parse_libsvm("1,0 2:1\n"), contains_text("'1,0'") && contains_text("several labels"));
  CHECK_THROWS_WITH(parse_libsvm("0.5 2:1\n"), contains_text("'0.5'"));
  CHECK_THROWS_WITH(parse_libsvm("1 2:\x1b[31m\n"), contains_text("\\x1b[31m"));
}

TEST_CASE("The LIBSVM limits can be changed") {
  CHECK(parse_libsvm("1 2000000000:1\n", {.max_index = 2'000'000'000}).X.cols() == 2'000'000'001);
  CHECK_THROWS_WITH(parse_libsvm("1 1:1\n1 1:1 2:2\n", {.max_line_bytes = 6}),
                    contains_text("line 2") && contains_text("limit of 6 bytes"));
  std::istringstream large("1 1:1e39\n");
  CHECK_THROWS_WITH(hs::read_libsvm<float>(large), contains_text("float"));
}

TEST_CASE("A written LIBSVM file reads back exactly") {
  Dataset set = make_random_dataset({.rows = 3000, .cols = 12, .density = 0.7, .classes = 3});
  RandomGenerator generator(1);
  for (double& value : set.X.reshaped())
    value = generator.bernoulli(0.5) ? std::round(value * 1e4) / 1e4
                                     : value * generator.log_uniform(1e-150, 1e150);
  const TemporaryDirectory directory;
  hs::write_libsvm(set.X, set.y, directory.path("data.svm"));
  const auto data = hs::read_libsvm(directory.path("data.svm"));
  CHECK(Eigen::MatrixXd(data.X) == set.X);
  CHECK(std::equal(data.y.begin(), data.y.end(), set.y.begin(), set.y.end()));
  CHECK_THROWS_WITH(hs::read_libsvm(directory.path("missing.svm")), contains_text("missing.svm"));
}

TEST_CASE("Floats at rounding boundaries round-trip, also with the maximum max_line_bytes") {
  const Eigen::MatrixXf X{{std::numeric_limits<float>::max(), 7.038531e-26F, 0.1F}};
  std::stringstream stream;
  hs::write_libsvm(X, {1}, stream);
  CHECK_THAT(stream.str(), contains_text(" 2:0.1\n"));
  const auto data = hs::read_libsvm<float>(stream, {.max_line_bytes = std::numeric_limits<Index>::max()});
  REQUIRE(data.X.rows() == 1);
  CHECK(data.X.toDense() == X);
}

TEST_CASE("index_base shifts the indices that are read and written") {
  const Eigen::MatrixXd X{{1, 0, 3}, {0, 2, 0}};
  std::ostringstream stream;
  hs::write_libsvm(X, {1, -1}, stream, {.index_base = 1});
  CHECK(stream.str() == "1 1:1 3:3\n-1 2:2\n");
  CHECK(Eigen::MatrixXd(parse_libsvm(stream.str(), {.index_base = 1}).X) == X);
  CHECK_THROWS_WITH(parse_libsvm("1 0:1\n", {.index_base = 1}),
                    contains_text("'0:1'") && contains_text("index base"));
  CHECK_THROWS_WITH(parse_libsvm("", {.index_base = 2}), contains_text("index_base is 2"));
}

TEST_CASE("The other index base is detected in dense and in sparse rows, and the same base never is") {
  const bool is_dense = GENERATE(true, false);
  const int training_base = GENERATE(0, 1);
  RandomGenerator generator(1);
  constexpr int feature_count = 600;
  std::vector<double> frequencies(feature_count, 1);
  for (double& frequency : frequencies) frequency = is_dense ? 1 : generator.log_uniform(1e-4, 0.5);
  frequencies.front() = frequencies.back() = is_dense ? 1 : 0.02;
  const auto make_row = [&](int base) {
    std::vector<int> indices;
    for (int index = base; const double frequency : frequencies) {
      if (generator.bernoulli(frequency)) indices.push_back(index);
      ++index;
    }
    return indices;
  };
  hs::SparseRowsBuilder<double> builder;
  for (int i = 0; i < 500; ++i) {
    const std::vector<int> indices = make_row(training_base);
    builder.add_row(indices, std::vector<double>(indices.size(), 1));
  }
  const hs::LibsvmSchema schema = hs::make_libsvm_schema(builder.build(feature_count + training_base));
  REQUIRE(schema.index_base == training_base);
  for (const int base : {0, 1}) {
    for (int trial = 0; trial < 20; ++trial) {
      hs::IndexBaseDetector detector(schema, feature_count + training_base);
      for (int i = 0; i < 3; ++i) detector.add_row(make_row(base));
      CHECK(detector.indicates_other_base() == (base != training_base));
    }
  }
}
