// Metrics, thresholds, abstention and the reports on them.
#include <map>

#include "cli/program.hpp"
#include "support/data.hpp"

namespace {

std::string format_corpus(const TextCorpus& corpus) {
  std::string content;
  for (std::size_t i = 0; i < corpus.labels.size(); ++i)
    content += corpus.labels[i] + '\t' + corpus.documents[i] + '\n';
  return content;
}

}  // namespace

TEST_CASE_METHOD(Program, "--metric tunes C and the threshold") {
  const Dataset set =
      make_random_dataset({.rows = 600, .cols = 4, .noise = 0.8, .first_class_fraction = 0.1});
  hs::write_libsvm(set.X, set.y, path("data.svm"));
  const double untuned = run_json("validate data.svm")["balanced_accuracy"];
  CHECK(run_json("validate data.svm --metric balanced-accuracy")["balanced_accuracy"] > untuned + 0.05);
  const auto summary = run_json("train data.svm -o model.hs --metric balanced-accuracy");
  CHECK((summary["threshold"] > 0 && summary["certificate"] == "before the threshold"));
  CHECK(summary["model_bytes"] == read("model.hs").size());
  CHECK(summary["seconds"].is_number());
  CHECK(run_json("evaluate model.hs data.svm")["balanced_accuracy"] > untuned + 0.05);
  CHECK(run_json("train data.svm -o model.hs --threshold -0.5")["threshold"] == -0.5);

  const auto validation = run_json("validate data.svm --model logistic -C auto --metric log-loss");
  for (const auto& trial : validation["search"]) {
    const double difference = trial["log_loss"].get<double>() - validation["log_loss"].get<double>();
    CHECK((trial["C"] == validation["C"] ? std::abs(difference) < 1e-12 : difference > -1e-12));
  }
}

TEST_CASE_METHOD(Program, "A threshold or metric that conflicts with another flag names both") {
  write("two.svm", "1 1:1\n-1 1:2\n");
  write("three.svm", "1 1:1\n2 1:2\n3 1:3\n");
  const auto check_rejected = [&](const std::string& arguments, const char* first, const char* second) {
    CHECK_THAT(get_error("train -o model.hs " + arguments, 2), contains_text(first) && contains_text(second));
  };
  check_rejected("two.svm --threshold auto --probabilities", "--threshold", "--probabilities");
  check_rejected("two.svm --threshold 1 --no-bias", "--threshold", "--no-bias");
  check_rejected("two.svm --threshold auto --metric roc-auc", "--threshold", "--metric");
  check_rejected("two.svm --metric macro-f1 --probabilities", "--metric", "--probabilities");
  check_rejected("three.svm --metric macro-f1", "--metric", "-C auto");
  check_rejected("three.svm --threshold 1", "--threshold", "2 classes");
}

TEST_CASE_METHOD(Program, "--min-probability abstains as the coverage table says") {
  write("data.tsv", format_corpus(make_random_corpus(200, 3, 0.06)));
  write("test.tsv", format_corpus(make_random_corpus(100, 3, 0.06, 2)));
  run_program("train data.tsv -o model.hs");
  CHECK_THAT(get_error("predict model.hs test.tsv --min-probability 0.5", 2),
             contains_text("--probabilities"));
  CHECK_FALSE(run_json("evaluate model.hs test.tsv").contains("log_loss"));
  run_program("train data.tsv -o model.hs --probabilities");
  const auto point = run_json("evaluate model.hs test.tsv")["coverage"].at(2);
  const std::string flag = " --min-probability " + point["min_probability"].dump();
  std::istringstream lines(run_program("predict model.hs test.tsv" + flag));
  int line_count = 0;
  int label_count = 0;
  for (std::string line; std::getline(lines, line); ++line_count) label_count += line.empty() ? 0 : 1;
  CHECK((line_count == 100 && label_count < 100 && point["rows"] == label_count));
  CHECK(run_json("predict model.hs --min-probability 1", "w1\n")["label"].is_null());
  CHECK(run_program("predict model.hs --min-probability 1 --top 2", "w1\n") == "\n");

  for (const std::string command : {"evaluate model.hs test.tsv", "validate data.tsv --probabilities"}) {
    const auto errors = run_json(command + " --errors 1000")["errors"];
    REQUIRE(errors.size() > 3);
    for (std::size_t k = 1; k < errors.size(); ++k)
      CHECK(errors[k]["probability"] <= errors[k - 1]["probability"]);
    CHECK(run_json(command + " --errors 2")["errors"] == nlohmann::json{errors[0], errors[1]});
    CHECK_THAT(run_program(command + " --errors 1"),
               contains_text("log-loss") && contains_text("minimum probability") &&
                   contains_text(errors[0]["place"].get<std::string>()));
  }
}

TEST_CASE_METHOD(Program, "inspect --json has all that reproduces a prediction") {
  write("data.tsv", format_reviews("L\tT\n"));
  run_program("train data.tsv -o model.hs --probabilities");
  const auto model = run_json("inspect model.hs");
  const auto& tfidf = model["tfidf"];
  REQUIRE((tfidf["tf"] == "logarithmic" && tfidf["norm"] == "l2" && tfidf["max_ngram"] == 2 &&
           tfidf["stop_words"].empty()));

  const Strings words{"cold", "soup", "lovelier", "cold"};
  std::map<std::string, int> counts;
  for (std::size_t k = 0; k < words.size(); ++k) {
    ++counts[words[k]];
    if (k > 0) ++counts[words[k - 1] + ' ' + words[k]];
    const std::string padded = ' ' + words[k] + ' ';
    for (std::size_t length = tfidf["char_ngrams"]["min_length"];
         length <= tfidf["char_ngrams"]["max_length"] && length < padded.size(); ++length) {
      for (std::size_t start = 0; start + length <= padded.size(); ++start) {
        std::string ngram = padded.substr(start, length);
        std::erase(ngram, ' ');
        if (!ngram.empty())
          ++counts[(start > 0 ? "…" : "") + ngram + (start + length < padded.size() ? "…" : "")];
      }
    }
  }
  double dot_product = 0;
  double squared_norm = 0;
  for (std::size_t column = 0; column < model["terms"].size(); ++column) {
    const int count = counts[model["terms"][column].get<std::string>()];
    const double value = count > 0 ? (1 + std::log(count)) * model["idf"][column].get<double>() : 0;
    dot_product += value * model["weights"][0][column].get<double>();
    squared_norm += value * value;
  }
  const double score = dot_product / std::sqrt(squared_norm) + model["bias"][0].get<double>();
  const auto prediction = run_json("predict model.hs", "cold soup lovelier cold\n")["top"][0];
  CHECK(prediction["label"] == model["classes"][score > 0 ? 1 : 0]);
  CHECK_THAT(prediction["score"].get<double>(), WithinRel(std::abs(score), 1e-9));
  CHECK_THAT(prediction["probability"].get<double>(),
             WithinRel(1 / (1 + std::exp(-model["link"]["scale"].get<double>() * std::abs(score))), 1e-9));
}
