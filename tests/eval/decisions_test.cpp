// Calibration, tuning metrics, thresholds and abstention.
#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

/// P(y = 1) is 0.02 at x = 0 and 0.3 at x = 1, so the hinge optimum is w = 0.
Dataset make_base_rate_dataset() {
  std::vector<double> x(1000, 0);
  x.resize(1200, 1);
  std::vector<int> y(1200, 0);
  std::fill_n(y.begin(), 20, 1);
  std::fill_n(y.begin() + 1000, 60, 1);
  return make_1d_dataset(x, y);
}

Dataset make_imbalanced_dataset(int seed = 1) {
  return make_random_dataset({.rows = 600, .cols = 4, .noise = 0.8, .first_class_fraction = 0.1}, seed);
}

const Eigen::MatrixXd zero_and_one{{0.0}, {1.0}};

}  // namespace

TEST_CASE("Calibration recovers the base rates when the hinge optimum is w = 0") {
  const Dataset set = make_base_rate_dataset();
  const auto check_rates = [&](const auto& fit) {
    const Eigen::MatrixXd probabilities = fit.model.predict_proba(zero_and_one);
    CHECK_THAT(probabilities(0, 1), WithinAbs(0.02, 0.006));
    CHECK_THAT(probabilities(1, 1), WithinAbs(0.3, 0.03));
  };
  const auto fit = hs::fit_calibrated(hs::LinearSVM<double>(), set.X, set.y);
  CHECK(fit.is_loss_replaced);
  check_rates(fit);
  check_rates(hs::fit_calibrated(hs::LinearSVM<double>({.class_weights = hs::ClassWeights::balanced()}),
                                 set.X, set.y));
  check_rates(hs::fit_calibrated(hs::LogisticRegression<double>({.C = 0.01}), set.X, set.y));
}

TEST_CASE("Calibration follows row weights, and gives the base rates for a constant feature") {
  const Dataset set = make_base_rate_dataset();
  const Eigen::MatrixXd ones = Eigen::MatrixXd::Ones(set.X.rows(), 1);
  std::vector<double> weights;
  weights.reserve(set.y.size());
  for (const int label : set.y) weights.push_back(label == 1 ? 3e-3 : 1e-3);
  const hs::LinearSVM<double> svm;
  CHECK_THAT(hs::fit_calibrated(svm, ones, set.y).model.predict_proba(ones)(0, 1),
             WithinAbs(80.0 / 1200, 0.005));
  CHECK_THAT(hs::fit_calibrated(svm, ones, set.y, {.weights = weights}).model.predict_proba(ones)(0, 1),
             WithinAbs(240.0 / 1360, 0.005));
}

TEST_CASE("The mean calibrated probability of each of several imbalanced classes is its frequency") {
  Dataset set = make_random_dataset({.rows = 800, .cols = 4, .classes = 10});
  for (int& label : set.y) label = label < 7 ? 0 : label < 9 ? 1 : 2;
  const auto fit = hs::fit_calibrated(hs::LinearSVM<double>(), set.X, set.y);
  const Eigen::VectorXd means = fit.model.predict_proba(set.X).colwise().mean();
  check_values(means, {0.7, 0.2, 0.1}, 0.02);
  const Eigen::MatrixXd scores = fit.model.decision_function(set.X);
  const Eigen::MatrixXd certified_scores = fit.certified_model.decision_function(set.X);
  for (std::size_t k = 0; k < 3; ++k) {
    CHECK_THAT(scores(0, static_cast<Index>(k)),
               WithinAbs(fit.transform.scales[k] * certified_scores(0, static_cast<Index>(k)) +
                             fit.transform.offsets[k],
                         1e-9));
  }
}

TEST_CASE("The report of a postprocessed fit certifies certified_model") {
  const Dataset set = make_random_dataset({.first_class_fraction = 0.3});
  const hs::LinearSVM<double> svm;
  const auto expected = svm.fit(set.X, set.y);
  const auto fit = hs::fit_calibrated(svm, set.X, set.y);
  CHECK_FALSE(fit.is_loss_replaced);
  CHECK(serialize_model(fit.certified_model) == serialize_model(expected.model));
  CHECK(fit.report.primal == expected.report.primal);
  CHECK(fit.model.weights() == expected.model.weights());
  CHECK(fit.model.bias() != expected.model.bias());
  CHECK(hs::fit_calibrated(hs::LinearSVM<double>({.fit_bias = false}), set.X, set.y).model.bias() == 0);
}

TEST_CASE("Calibration accepts a class with one row and a class of weight 0") {
  Dataset set = make_random_dataset({.classes = 4});
  set.y[0] = 9;
  const hs::LinearSVM<double> svm({.class_weights = {{1, 0.0}}});
  const auto model = hs::fit_calibrated(svm, set.X, set.y).model;
  CHECK(model.classes() == std::vector{0, 2, 3, 9});
  CHECK(model.predict_proba(set.X).col(3).mean() < 0.02);
  CHECK(hs::cross_validate(svm, set.X, set.y, {}, {.calibrate = true}).evaluation.per_class[1].recall == 0);
}

TEST_CASE("The search reports each metric as cross-validation does") {
  const int class_count = GENERATE(2, 3);
  const Dataset set = class_count == 2 ? make_imbalanced_dataset() : make_random_dataset({.classes = 3});
  const hs::LogisticRegression<double> logistic;
  const auto check_metric = [&](hs::Metric metric, const auto& get_expected) {
    CAPTURE(to_string(metric));
    const auto [search, validation] =
        hs::search_and_validate(logistic, set.X, set.y, {.grid = {1e-4, 0.03, 10}, .metric = metric});
    const auto expected = hs::cross_validate(hs::with_C(logistic, search.C), set.X, set.y);
    CHECK_THAT(search.metric_value, WithinRel(get_expected(expected), 1e-12));
    CHECK(search.accuracy == expected.evaluation.accuracy);
    CHECK(validation.value().confidence == expected.confidence);
    for (const hs::Trial& trial : search.trials)
      CHECK((metric == hs::Metric::log_loss ? -1 : 1) * (trial.metric_value - search.metric_value) <= 0);
  };
  using Result = hs::CrossValidation<int>;
  check_metric(hs::Metric::macro_f1, [](const Result& result) { return result.evaluation.macro.f1; });
  check_metric(hs::Metric::micro_f1, [](const Result& result) { return result.evaluation.micro.f1; });
  check_metric(hs::Metric::balanced_accuracy,
               [](const Result& result) { return result.evaluation.balanced_accuracy(); });
  check_metric(hs::Metric::log_loss,
               [](const Result& result) { return result.confidence_report.log_loss.value(); });
}

TEST_CASE("A search by ROC AUC or log-loss works for an SVM, with the default grid") {
  const Dataset set = make_imbalanced_dataset();
  const hs::LinearSVM<double> svm({.loss = hs::Loss::squared_hinge});
  const hs::Search by_auc = hs::search_C(svm, set.X, set.y, {.metric = hs::Metric::roc_auc});
  const auto model = hs::fit_calibrated(hs::with_C(svm, by_auc.C), set.X, set.y).model;
  CHECK_THAT(by_auc.metric_value, WithinAbs(hs::roc_auc(set.y, model.decision_function(set.X)), 0.02));
  const double logistic_loss =
      hs::cross_validate(hs::LogisticRegression<double>(), set.X, set.y).confidence_report.log_loss.value();
  CHECK_THAT(hs::search_C(svm, set.X, set.y, {.metric = hs::Metric::log_loss}).metric_value,
             WithinRel(logistic_loss, 0.05));
}

TEST_CASE("A search reports its progress, and can skip the confirmation") {
  const Dataset set = make_random_dataset({});
  const bool confirm = GENERATE(false, true);
  std::vector<hs::SearchProgress> states;
  const auto result = hs::search_and_validate(
      hs::LinearSVM<double>({.threads = 1}), set.X, set.y,
      {.grid = {0.5}, .folds = {.folds = 3}, .confirm = confirm, .on_progress = [&](const auto& state) {
         states.push_back(state);
       }});
  CHECK(result.validation.has_value() == confirm);
  REQUIRE_FALSE(states.empty());
  CHECK((states.front().C == 0.5 && states.front().fold == 0 && !states.front().remaining_seconds));
  CHECK((states.back().fold == 2 && states.back().fold_count == 3 && states.back().remaining_seconds));
  CHECK(states.front().fit_count == (confirm ? 6 : 3));
  CHECK(states.back().finished_fit_count == states.front().fit_count - 1);
}

TEST_CASE("Search and CrossValidation have stable structured bindings") {
  const Dataset set = make_random_dataset({});
  auto [C, accuracy, trials, cancelled] = hs::search_C(hs::LinearSVM<double>(), set.X, set.y, {.grid = {2}});
  const auto& [trial_C, trial_accuracy] = trials.front();
  const auto [evaluation, fold_accuracy, fold_of, predicted, status] =
      hs::cross_validate(hs::LinearSVM<double>({.C = 2}), set.X, set.y);
  CHECK((C == 2 && trial_C == 2 && !cancelled && status == hs::Status::converged));
  CHECK((accuracy == evaluation.accuracy && trial_accuracy == accuracy));
}

TEST_CASE("A tuned threshold raises the held-out balanced accuracy of every trainer") {
  const Dataset set = make_imbalanced_dataset();
  const hs::Postprocessing tuning{.threshold_metric = hs::Metric::balanced_accuracy};
  const auto check_trainer = [&](const auto& trainer) {
    CHECK(hs::cross_validate(trainer, set.X, set.y, {}, tuning).evaluation.balanced_accuracy() >
          hs::cross_validate(trainer, set.X, set.y).evaluation.balanced_accuracy() + 0.05);
  };
  check_trainer(hs::LinearSVM<double>());
  check_trainer(hs::LogisticRegression<double>());
  check_trainer(hs::Perceptron<double>({.max_epochs = 5}));
  const Dataset rates = make_base_rate_dataset();
  CHECK(
      hs::fit_postprocessed(hs::LinearSVM<double>(), rates.X, rates.y, tuning).model.predict(zero_and_one) ==
      std::vector{0, 1});
}

TEST_CASE("The threshold maximizes the metric over all cuts of the scores") {
  RandomGenerator generator(GENERATE(range(0, 5)));
  const hs::Metric metric =
      GENERATE(hs::Metric::accuracy, hs::Metric::macro_f1, hs::Metric::balanced_accuracy);
  hs::detail::Buffer<int> classes(2, 0);
  classes[1] = 1;
  hs::detail::FoldPredictions fold(classes, 2, {}, hs::Status::converged, {.scores = true});
  std::vector<int> y;
  for (Index i = 0; i < 60; ++i) {
    y.push_back(generator.bernoulli(0.25) ? 1 : 0);
    fold.add_row(i, y.back(), std::array{std::round(2 * generator.normal() + 2 * y.back())});
  }
  const auto compute_metric = [&](double threshold) {
    std::vector<int> predicted;
    predicted.reserve(fold.scores.size());
    for (const double score : fold.scores) predicted.push_back(score > threshold ? 1 : 0);
    const auto result = hs::evaluate(y, predicted);
    return metric == hs::Metric::accuracy   ? result.accuracy
           : metric == hs::Metric::macro_f1 ? result.macro.f1
                                            : result.balanced_accuracy();
  };
  const double best = compute_metric(hs::detail::find_best_threshold(metric, {{fold}, {}}));
  for (int threshold = -10; threshold <= 10; ++threshold) CHECK(compute_metric(threshold) <= best + 1e-12);
}

TEST_CASE("Each fold learns its postprocessing without its held-out rows") {
  const TextCorpus corpus = make_random_corpus(120, 2, 0.05);
  const hs::Postprocessing postprocessing = GENERATE(
      hs::Postprocessing{.calibrate = true}, hs::Postprocessing{.threshold_metric = hs::Metric::macro_f1});
  const hs::TextClassifier<float> classifier;
  const auto result =
      hs::cross_validate(classifier, corpus.documents, corpus.labels, {.folds = 3}, postprocessing);
  std::vector<double> weights;
  weights.reserve(result.fold_of.size());
  for (const int fold : result.fold_of) weights.push_back(fold == 0 ? 0 : 1);
  const auto model = hs::fit_postprocessed(classifier, corpus.documents, corpus.labels, postprocessing,
                                           {.folds = 3, .weights = weights})
                         .model;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) continue;
    const double expected = model.top_classes(corpus.documents[i], 1)[0].probability.value_or(
        model.explain(corpus.documents[i]).lead);
    CHECK_THAT(result.confidence[i], WithinAbs(expected, 0.02));
  }
}

TEST_CASE("A fixed threshold moves the bias, and conflicting options are rejected") {
  const Dataset set = make_random_dataset({});
  const hs::LinearSVM<double> svm;
  const auto fit = hs::fit_postprocessed(svm, set.X, set.y, {.threshold = 0.25});
  CHECK(fit.model.bias() == fit.certified_model.bias() - 0.25);
  const auto check_rejected = [](const std::string& parameter, const auto& trainer, const Dataset& data,
                                 const hs::Postprocessing& options) {
    check_invalid_option(parameter,
                         [&] { std::ignore = hs::fit_postprocessed(trainer, data.X, data.y, options); });
    check_invalid_option(parameter,
                         [&] { std::ignore = hs::cross_validate(trainer, data.X, data.y, {}, options); });
  };
  check_rejected("threshold", svm, set, {.calibrate = true, .threshold = 1});
  check_rejected("threshold", svm, set, {.threshold_metric = hs::Metric::accuracy, .threshold = 1});
  check_rejected("threshold", svm, set, {.threshold = std::nan("")});
  check_rejected("threshold", hs::LinearSVM<double>({.fit_bias = false}), set, {.threshold = 1});
  check_rejected("threshold", svm, make_random_dataset({.classes = 3}), {.threshold = 1});
  check_rejected("threshold", svm, make_random_dataset({.classes = 3}),
                 {.threshold_metric = hs::Metric::macro_f1});
  check_rejected("metric", svm, set, {.threshold_metric = hs::Metric::roc_auc});
  check_invalid_option("transform", [&] { std::ignore = fit.model.with_transform({.offsets = {1, 2}}); });
}

TEST_CASE("Log-loss, coverage and the error ranking of known probabilities") {
  hs::ConfidenceTally tally(true);
  hs::ErrorRanking<double> errors(2);
  const std::vector<std::pair<double, Index>> rows{{0.55, 0}, {0.75, 1}, {0.03, 1}, {0.85, 0}, {0.97, 1}};
  for (const auto& [probability, true_class] : rows) {
    const auto assessment = hs::assess_prediction(
        {hs::Link::Kind::sigmoid}, std::array{std::log(probability / (1 - probability))}, true_class);
    tally.add(assessment);
    errors.add(assessment, [&] { return probability; });
  }
  const hs::ConfidenceReport report = tally.make_report();
  CHECK_THAT(report.log_loss.value(), WithinRel(-std::log(0.45 * 0.75 * 0.03 * 0.15 * 0.97) / 5, 1e-12));
  REQUIRE(report.coverage.size() == 6);
  CHECK((report.coverage[0].coverage == 1 && report.coverage[0].precision == 0.4));
  CHECK((report.coverage[3].min_confidence == 0.8 && report.coverage[3].coverage == 0.6 &&
         report.coverage[3].precision == 1.0 / 3));
  CHECK(errors.list_errors() == std::vector{0.03, 0.85});
  CHECK(hs::assess_prediction({}, std::array{-1.0, 3.0, 0.5}, 1).confidence == 2.5);
  CHECK(hs::assess_prediction({}, std::array{-2.0}, 1).confidence == 2);
  CHECK_THAT(hs::assess_prediction({hs::Link::Kind::sigmoid}, std::array{0.0}, 2).log_loss,
             WithinAbs(36.04, 0.01));
  CHECK(hs::evaluate({0, 0, 0, 0, 1, 1}, {0, 0, 0, 2, 1, 0}).balanced_accuracy() == 0.625);
}

TEST_CASE("A model abstains below the minimum probability") {
  const hs::LinearModel<double> model({3, 7}, Eigen::MatrixXd{{2.0}}, Eigen::VectorXd::Zero(1),
                                      {hs::Link::Kind::sigmoid});
  const Eigen::MatrixXd X{{-1.0}, {0.1}, {1.0}};
  CHECK(model.predict_or_abstain(X, 0.8) == std::vector<std::optional<int>>{3, std::nullopt, 7});
  check_invalid_option("min_probability", [&] { std::ignore = model.predict_or_abstain(X, 1.5); });
  CHECK_THROWS_WITH(model.with_link({}).predict_or_abstain(X, 0.5), contains_text("no probabilities"));
}
