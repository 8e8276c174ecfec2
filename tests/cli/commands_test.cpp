// The subcommands, their flags and how the program ends.
#include "cli/program.hpp"
#include "support/data.hpp"

TEST_CASE_METHOD(Program, "Train, predict, evaluate and inspect a text model") {
  write("data.tsv", format_reviews("L\tT\n"));
  CHECK_THAT(run_program("train data.tsv -o model.hs --json"),
             contains_text("\"status\":\"converged\",\"samples\":8") && contains_text("\"kkt_violation\":"));
  CHECK(hs::load<hs::TextModel<float>>(path("model.hs")).predict("很好") == "good");
  const std::string predictions = run_program("predict model.hs", "很好吃\n\nzzz\nCOLD SOUP");
  CHECK((std::count(predictions.begin(), predictions.end(), '\n') == 4 && predictions.starts_with("good\n") &&
         predictions.ends_with("poor\n")));
  CHECK_THAT(run_program("predict model.hs --top 2 --explain 1", "burnt\n"),
             contains_text("poor\t0.") && contains_text("\tgood\t-0.") && contains_text("\tburnt +0."));
  CHECK_THAT(run_program("inspect model.hs --json"),
             contains_text("\"classes\":[\"good\",\"poor\"]") && contains_text("\"weights\":[["));
  CHECK_THAT(run_program("inspect model.hs --top 99"), contains_text("worst rice ("));

  write("test.tsv", "Good\tlovely\npoor\tcold\npoor\tfresh\nother\tcold\n");
  CHECK_THAT(run_program("evaluate model.hs test.tsv --json --errors 1"),
             contains_text("\"samples\":4,\"accuracy\":0.5") && contains_text("test.tsv, line 3") &&
                 !contains_text("line 4"));
  write("numbers.svm", "1 1:1\n");
  CHECK_THAT(get_error("predict model.hs numbers.svm"), contains_text("trained on text"));
  CHECK_THAT(get_error("predict data.tsv"), contains_text("not a halfspace model"));
}

TEST_CASE_METHOD(Program, "The training flags give the model of the library's options") {
  const TextCorpus corpus = make_random_corpus(60, 3, 0.3);
  std::string content;
  for (std::size_t i = 0; i < 60; ++i) content += corpus.labels[i] + '\t' + corpus.documents[i] + '\n';
  write("data.tsv", content);
  write("stop.txt", "w1\n好\n");
  using Svm = hs::LinearSVM<float>;
  const auto make_classifier = []<class Trainer>(const Trainer& trainer,
                                                 const hs::TextOptions& options = {}) {
    return hs::TextClassifier<float, Trainer>(options, trainer);
  };
  const auto fit = [&](const auto& classifier) {
    return classifier.fit(corpus.documents, corpus.labels).model;
  };
  const hs::TextModel<float> default_model = fit(hs::TextClassifier<float>());
  const auto has_same_scores = [&](const hs::TextModel<float>& a, const hs::TextModel<float>& b) {
    return a.decision_function(corpus.documents).isApprox(b.decision_function(corpus.documents), 5e-3F) &&
           a.tfidf().size() == b.tfidf().size() &&
           std::abs(a.linear().link().scale - b.linear().link().scale) < 0.05;
  };
  const auto check_flags = [&](const std::string& flags, const hs::TextModel<float>& expected) {
    CAPTURE(flags);
    run_program("train data.tsv -o model.hs " + flags);
    const auto actual =
        hs::load<hs::TextModel<float>>(path("model.hs"), expected.tfidf().options().tokenizer);
    CHECK(has_same_scores(actual, expected));
    CHECK(has_same_scores(actual, default_model) == flags.empty());
    CHECK(actual.linear().link().kind == expected.linear().link().kind);
  };

  check_flags("", default_model);
  const auto logistic = make_classifier(hs::LogisticRegression<float>());
  check_flags("--model logistic -C auto",
              fit(hs::with_C(logistic, hs::search_C(logistic, corpus.documents, corpus.labels).C)));
  check_flags("--model perceptron --form dual --keep pocket --learning-rate 2",
              fit(make_classifier(hs::Perceptron<float>(
                  {.form = hs::Form::dual, .learning_rate = 2, .keep = hs::Keep::pocket}))));
  check_flags(
      "--loss squared-hinge --solver smo -C 0.1 --class-weight none",
      fit(make_classifier(Svm({.C = 0.1, .loss = hs::Loss::squared_hinge, .solver = hs::Solver::smo}))));
  CHECK(run_json("train data.tsv -o model.hs --solver smo")["solver"] == "smo");
  check_flags("--char-ngrams off",
              fit(hs::TextClassifier<float>({.terms = {.char_ngrams = hs::CharNgrams::off()}})));
  check_flags("--char-ngrams 2-3",
              fit(hs::TextClassifier<float>({.terms = {.char_ngrams = hs::CharNgrams{2, 3}}})));
  CHECK(run_json("inspect model.hs")["char_ngrams"] == "2-3");
  CHECK(run_json("train data.tsv -o model.hs --char-ngrams auto --loss hinge")["recipe"] ==
        "character 1-5-grams (weight 1), min_df 1, class scaling, hinge loss, balanced class weights "
        "(exponent 0.5)");
  for (const std::string value : {"3", "4-2", "0-2", "a-b"})
    CHECK_THAT(get_error("train data.tsv -o model.hs --char-ngrams " + value, 2),
               contains_text("--char-ngrams"));
  check_flags("--hard-margin --no-bias",
              fit(make_classifier(Svm({.margin = hs::Margin::hard, .fit_bias = false}))));
  check_flags("--terms 60 --select information-gain --combine quota --class-weight c1=2 --loss hinge",
              fit(make_classifier(Svm({.class_weights = {{"c1", 2}}}),
                                  {.supervision = {.selection = hs::Selection{hs::Selector::information_gain,
                                                                              60, hs::Combine::quota}}})));
  check_flags(
      "--tokenizer whitespace --stop-words stop.txt --max-ngram 1 --class-weight balanced --loss hinge",
      fit(make_classifier(
          Svm({.class_weights = hs::ClassWeights::balanced()}),
          {.terms = {
               .max_ngram = 1, .stop_words = {"w1", "好"}, .tokenizer = hs::Tokenizer::whitespace()}})));
  check_flags(
      "--probabilities --folds 3",
      hs::fit_calibrated(hs::TextClassifier<float>(), corpus.documents, corpus.labels, {.folds = 3}).model);
  CHECK_THAT(run_program("predict model.hs --json", "c1w1 c1w2\n"),
             contains_text("\"label\":\"c1\"") && contains_text("\"probability\":0."));

  run_program("train data.tsv -o model.hs --tokenizer icu-words");
  CHECK(run_json("inspect model.hs")["tokenizer"] == "icu-words");
  CHECK(run_json("inspect model.hs").contains("icu_version"));
  const auto validation = hs::cross_validate(hs::TextClassifier<float>(), corpus.documents, corpus.labels);
  CHECK(run_json("validate data.tsv")["fold_accuracy"] == validation.fold_accuracy);
}

TEST_CASE_METHOD(Program, "Tables are aligned with wide characters") {
  write("data.tsv", "好评\t很好\nbad\tpoor\n");
  run_program("train data.tsv -o model.hs");
  CHECK_THAT(run_program("evaluate model.hs data.tsv"),
             contains_text("\nbad           100.00%") && contains_text("\n好评          100.00%"));
}

TEST_CASE_METHOD(Program, "The exit status identifies the result") {
  write("overlap.svm", "-1 1:0\n1 1:1\n-1 1:2\n");
  CHECK_THAT(get_error("train overlap.svm -o model.hs --hard-margin", 3), contains_text("no hyperplane"));
  CHECK_FALSE(std::filesystem::exists(path("model.hs")));
  CHECK_THAT(run_program("train overlap.svm -o model.hs --model perceptron"), contains_text("plateau"));
  CHECK_THAT(run_program("train overlap.svm -o model.hs --model perceptron --max-epochs 1000"),
             contains_text("iteration_limit"));
  const Dataset set = make_random_dataset({});
  hs::write_libsvm(set.X, set.y, path("data.svm"));
  CHECK_THAT(get_error("train data.svm -o early.hs --max-iterations 1", 4), contains_text("was saved"));
  CHECK(hs::load<hs::LinearModel<double, int>>(path("early.hs")).features() == 10);
  CHECK_THAT(run_program("--version"), contains_text(hs::version));
  CHECK_THAT(run_program("train --help"), contains_text("Examples:"));
}

TEST_CASE_METHOD(Program, "A flag that does not apply is rejected") {
  write("data.svm", "1 1:1\n-1 1:2\n");
  for (const std::string flags :
       {"-C 2 --model perceptron", "--form dual", "--loss hinge --model logistic", "-C 2 --hard-margin",
        "--solver smo --model logistic", "--max-ngram 1", "--folds 3", "--select frequency", "-C -1",
        "-C nan", "--threads 1.5", "--model forest", "--class-weight 5=2", "--nonsense"}) {
    CHECK_THAT(get_error("train data.svm -o model.hs " + flags, 2),
               contains_text(flags.substr(0, flags.find(' '))));
  }
  CHECK_THAT(get_error("train data.svm -o model.hs --label-column 1", 2), contains_text("no columns"));
  CHECK_THAT(get_error("train data.svm -o ./data.svm", 2), contains_text("would overwrite"));
  CHECK_THAT(get_error("", 2), contains_text("--help"));
}

TEST_CASE_METHOD(Program, "A flag that does not apply to text is rejected, and messages name flags") {
  write("data.tsv", format_reviews("L\tT\n"));
  write("directory/a.txt", "soup");
  run_program("train data.tsv -o model.hs");
  for (const std::string command : {"train data.tsv -o model.hs", "predict model.hs",
                                    "predict model.hs directory", "evaluate model.hs data.tsv"}) {
    CHECK_THAT(get_error(command + " --max-index 9", 2), contains_text("--max-index"));
    CHECK_THAT(get_error(command + " --decimal comma", 2), contains_text("decimal"));
  }
  CHECK_THAT(get_error("predict model.hs directory --skip-lines 1", 2), contains_text("--skip-lines"));
  CHECK_THAT(get_error("train data.tsv -o model.hs --min-df 99"),
             contains_text("--min-df") && !contains_text("min_df"));
}

TEST_CASE_METHOD(Program, "Prediction streams, and exits successfully at a closed pipe") {
  write("data.tsv", format_reviews("L\tT\n"));
  run_program("train data.tsv -o model.hs");
  const ProcessResult endless =
      run_shell("yes 'cold soup' 2>/dev/null | halfspace predict model.hs | head -n 2");
  CHECK((endless.out == "poor\npoor\n" && endless.err.empty()));
  // The input stays open until its first line has been answered.
  CHECK(
      run_shell("mkfifo back; exec 3>&1; { echo lovely; read -r a <back; echo $a >&3; } | halfspace predict "
                "model.hs >back")
          .out == "good\n");
}
