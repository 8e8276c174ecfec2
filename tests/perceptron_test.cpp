#include "support/catch.hpp"
#include "support/data.hpp"

namespace {

hs::PerceptronOptions generate_unshuffled_options() {
  return {.form = GENERATE(hs::Form::primal, hs::Form::dual), .shuffle = false};
}

template <class M>
std::vector<Index> record_mistake_rows(hs::PerceptronOptions options, const M& X, const std::vector<int>& y) {
  std::vector<Index> rows;
  options.on_update = [&](const hs::Update& step) { rows.push_back(step.row); };
  const auto fit = hs::Perceptron<double>(options).fit(X, y);
  CHECK(fit.report.updates == std::ssize(rows));
  return rows;
}

}  // namespace

TEST_CASE("The perceptron reproduces the updates of the textbook example") {
  const Dataset set = make_textbook_dataset();
  hs::PerceptronOptions options = generate_unshuffled_options();
  std::vector<hs::Update> steps;
  options.on_update = [&](const hs::Update& step) { steps.push_back(step); };
  const auto fit = hs::Perceptron<double>(options).fit(set.X, set.y);
  check_hyperplane(fit.model, {1, 1}, -3, 0);
  check_values(fit.alpha(), {2, 0, 5}, 0);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.report.updates == 7);
  CHECK(record_mistake_rows(options, set.X, set.y) == std::vector<Index>{0, 2, 2, 2, 0, 2, 2});
  check_values(steps[1].weights, {2, 2}, 0);
  CHECK((steps[1].epoch == 1 && steps[1].bias == 0 && steps[1].margin == -7));
  REQUIRE(fit.report.trace.size() == 6);
  CHECK((fit.report.trace[0].mistakes == 2 && fit.report.trace[0].loss == 7 &&
         fit.report.trace[5].mistakes == 0));
}

TEST_CASE("A score of zero is a mistake, and no score is stale") {
  const Dataset set = make_1d_dataset({1, 1, -1}, {1, 1, -1});
  const auto fit = hs::Perceptron<double>(generate_unshuffled_options()).fit(set.X, set.y);
  check_hyperplane(fit.model, {2}, 0, 0);
  check_values(fit.alpha(), {1, 0, 1}, 0);
}

TEST_CASE("Dense and sparse input give the same perceptron") {
  const Dataset set = make_1d_dataset({1, 2, 3, 4}, {-1, -1, 1, 1});
  const hs::Perceptron<double> trainer(generate_unshuffled_options());
  check_hyperplane(trainer.fit(set.X, set.y).model, {3}, -7, 0);
  check_hyperplane(trainer.fit(set.sparse(), set.y).model, {3}, -7, 0);
}

TEST_CASE("Both forms make the same mistakes in the same order at any cache budget") {
  const int seed = GENERATE(range(0, 24));
  RandomGenerator generator(seed);
  const Dataset set = make_random_dataset({.rows = 10 + generator.uniform_index(70),
                                           .cols = 1 + generator.uniform_index(60),
                                           .density = generator.log_uniform(0.03, 1),
                                           .noise = generator.bernoulli(0.5) ? 0 : 0.5,
                                           .classes = 2 + seed % 2,
                                           .integer_values = true},
                                          seed);
  hs::PerceptronOptions options{.learning_rate = seed % 3 == 0 ? 0.1 : 1,
                                .max_epochs = 15,
                                .seed = static_cast<std::uint64_t>(seed),
                                .fit_bias = seed % 5 != 0};
  const auto expected = record_mistake_rows(options, set.X, set.y);
  const auto primal = hs::Perceptron<double>(options).fit(set.X, set.y);
  CHECK(record_mistake_rows(options, set.sparse(), set.y) == expected);
  options.form = hs::Form::dual;
  for (const std::size_t budget :
       {std::size_t{0}, std::size_t{3000}, std::size_t{20000}, std::size_t{4} << 30U}) {
    options.cache_bytes = budget;
    CHECK(record_mistake_rows(options, set.X, set.y) == expected);
    CHECK(record_mistake_rows(options, set.sparse(), set.y) == expected);
    const auto dual = hs::Perceptron<double>(options).fit(set.X, set.y);
    CHECK(serialize_model(dual.model) == serialize_model(primal.model));
    CHECK(dual.report.cache.hits + dual.report.cache.misses == dual.report.updates);
    CHECK(dual.report.cache.bytes <= std::max(budget, set.y.size() * sizeof(double)));
  }
  const Eigen::MatrixXd gram = set.X * set.X.transpose();
  CHECK(serialize_model(hs::Perceptron<double>(options).fit_with_gram(set.X, gram, set.y).model) ==
        serialize_model(primal.model));
}

TEST_CASE("Rounding does not change whether a zero score is a mistake") {
  Dataset set = make_random_dataset(
      {.rows = 40, .cols = 20, .density = 0.3, .noise = 3, .integer_values = true}, GENERATE(range(0, 5)));
  const auto exact = record_mistake_rows({.max_epochs = 30, .fit_bias = false}, set.X, set.y);
  set.X *= 0.1;
  CHECK(record_mistake_rows({.form = generate_unshuffled_options().form, .max_epochs = 30, .fit_bias = false},
                            set.sparse(), set.y) == exact);
}

TEST_CASE("The mistakes stay within Novikoff's bound") {
  const Dataset set = make_random_dataset({.rows = 40, .cols = 8, .noise = 0}, GENERATE(range(0, 10)));
  Eigen::MatrixXd augmented(set.X.rows(), set.X.cols() + 1);
  augmented << set.X, Eigen::VectorXd::Ones(set.X.rows());
  const double gamma =
      hs::LinearSVM<double>({.margin = hs::Margin::hard, .fit_bias = false}).fit(augmented, set.y).margin() /
      2;
  const auto fit =
      hs::Perceptron<double>({.form = generate_unshuffled_options().form, .max_epochs = 1'000'000})
          .fit(set.X, set.y);
  CHECK(fit.report.status == hs::Status::converged);
  CHECK(fit.model.predict(set.X) == set.y);
  CHECK(static_cast<double>(fit.report.updates) <=
        augmented.rowwise().squaredNorm().maxCoeff() / (gamma * gamma));
}

TEST_CASE("At its epoch limit the perceptron returns the weights that the keep option selects") {
  const Dataset set = make_random_dataset({.rows = 60, .cols = 3, .integer_values = true});
  hs::PerceptronOptions options = generate_unshuffled_options();
  options.max_epochs = 9;
  Eigen::Vector4d current = Eigen::Vector4d::Zero();
  Eigen::Vector4d mean = current;
  Eigen::Vector4d pocket = current;
  Index min_error_count = 1000;
  const auto is_mistake = [&](Index i) {
    return set.sign(i) * (set.X.row(i).dot(current.head(3)) + current[3]) <= 0;
  };
  for (Index step = 0; step < 540; ++step) {
    const Index i = step % 60;
    if (is_mistake(i)) current += set.sign(i) * Eigen::Vector4d(set.X(i, 0), set.X(i, 1), set.X(i, 2), 1);
    mean += current / 540;
    Index error_count = 0;
    for (Index k = 0; k < 60; ++k) error_count += is_mistake(k) ? 1 : 0;
    if (i == 59 && error_count < min_error_count)
      std::tie(min_error_count, pocket) = std::pair(error_count, current);
  }
  for (const auto& [keep, w] : {std::pair{hs::Keep::automatic, mean},
                                {hs::Keep::averaged, mean},
                                {hs::Keep::last, current},
                                {hs::Keep::pocket, pocket}}) {
    options.keep = keep;
    const auto fit = hs::Perceptron<double>(options).fit(set.X, set.y);
    CHECK(fit.report.status == hs::Status::iteration_limit);
    check_hyperplane(fit.model, {w[0], w[1], w[2]}, w[3], 1e-10);
  }
}

TEST_CASE("Weights and the learning rate scale the perceptron's step") {
  const Dataset set = make_1d_dataset({5, 1, -1}, {-1, 1, -1});
  hs::PerceptronOptions options = generate_unshuffled_options();
  options.learning_rate = 0.5;
  options.class_weights = {{-1, 3}};
  const auto fit = hs::Perceptron<double>(options).fit(set.X, set.y, {0, 4, 1});
  check_values(fit.alpha(), {0, 2, 1.5}, 0);
  check_hyperplane(fit.model, {3.5}, 0.5, 0);
  const Eigen::MatrixXd gram = set.X * set.X.transpose();
  check_values(hs::Perceptron<double>(options).fit_with_gram(set.X, gram, set.y, {0, 4, 1}).alpha(),
               {0, 2, 1.5}, 0);
}

TEST_CASE("Online learning does not depend on the batch boundaries") {
  const Dataset set = make_random_dataset({.rows = 90, .classes = 3, .integer_values = true});
  const hs::Perceptron<double> trainer(generate_unshuffled_options());
  const auto zero = hs::LinearModel<double, int>::zero({2, 0, 1}, 10);
  auto model = zero;
  for (Index first = 0; first < 90; first += 2) {
    model = trainer
                .update(model, set.X.middleRows(first, 2),
                        std::span(set.y).subspan(static_cast<std::size_t>(first), 2))
                .model;
  }
  CHECK(serialize_model(model) == serialize_model(trainer.update(zero, set.X, set.y).model));
  CHECK(serialize_model(model) ==
        serialize_model(hs::Perceptron<double>({.max_epochs = 1, .shuffle = false, .keep = hs::Keep::last})
                            .fit(set.X, set.y)
                            .model));
  CHECK_THROWS_WITH(trainer.update(model, set.X.topRows(1), {7}),
                    contains_text("'7', which is not one of the model's classes"));
}

TEST_CASE("An initial model that separates the classes is unchanged") {
  const Dataset set = make_textbook_dataset();
  const auto start = hs::LinearSVM<double>().fit(set.X, set.y).model;
  const auto fit = hs::Perceptron<double>(generate_unshuffled_options()).fit_from(start, set.X, set.y);
  CHECK(fit.report.updates == 0);
  CHECK(serialize_model(fit.model) == serialize_model(start));
}

TEST_CASE("The Gram cache uses 64-bit sizes") {
  constexpr Index rows = 46'341;  // The square of this overflows an int.
  Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t> X(rows, 2);
  std::vector<int> y;
  X.reserve(Eigen::VectorXi::Ones(rows));
  for (Index i = 0; i < rows; ++i) X.insert(i, y.emplace_back(i % 2)) = 1 + static_cast<double>(i % 3);
  const auto large_cache_fit =
      hs::Perceptron<double>({.form = hs::Form::dual, .cache_bytes = std::size_t{4} << 30U}).fit(X, y);
  CHECK(large_cache_fit.report.cache.bytes ==
        static_cast<std::size_t>(large_cache_fit.report.cache.misses * rows) * sizeof(double));
  CHECK(serialize_model(large_cache_fit.model) ==
        serialize_model(hs::Perceptron<double>({.form = hs::Form::dual, .cache_bytes = 1}).fit(X, y).model));
  CHECK(large_cache_fit.model.predict(X) == y);
}

TEST_CASE("An observer can cancel the perceptron") {
  const Dataset set = make_random_dataset({});
  const auto fit = hs::Perceptron<double>({.observer = [](const hs::Progress& progress) {
                     return progress.mistakes > 0 && progress.iteration < 3;
                   }}).fit(set.X, set.y);
  CHECK(fit.report.status == hs::Status::cancelled);
  CHECK(fit.report.epochs == 3);
}

TEST_CASE("Weights that separate the classes at the epoch limit are kept") {
  const Dataset set = make_textbook_dataset();
  const auto fit =
      hs::Perceptron<double>(
          {.form = GENERATE(hs::Form::primal, hs::Form::dual), .max_epochs = 5, .shuffle = false})
          .fit(set.X, set.y);
  CHECK(fit.report.status == hs::Status::iteration_limit);
  CHECK(fit.model.predict(set.X) == set.y);
}

TEST_CASE("Online learning accepts explicit class weights and rejects balanced ones") {
  const Dataset set = make_textbook_dataset();
  const auto zero = hs::LinearModel<double, int>::zero({-1, 1}, 2);
  const hs::Perceptron<double> trainer({.class_weights = {{-1, 3}}});
  const auto after_first_batch = trainer.update(zero, set.X.topRows(2), {1, 1}).model;
  const auto after_empty_batch = trainer.update(after_first_batch, set.X.topRows(1), {1}, {0.0}).model;
  CHECK(serialize_model(trainer.update(after_empty_batch, set.X.bottomRows(1), {-1}).model) ==
        serialize_model(trainer.update(zero, set.X, set.y).model));
  check_invalid_option("class_weights", [&] {
    return hs::Perceptron<double>({.class_weights = hs::ClassWeights::balanced()}).update(zero, set.X, set.y);
  });
}
