// Grid search for C by cross-validation.
//
// The grid is scanned cheaply, with a loose tolerance and warm starts. The best value is then confirmed: it
// is cross-validated exactly as `cross_validate` does it. If that makes its metric worse than another
// estimate, the other value is confirmed in turn.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "halfspace/eval/cross_validation.hpp"
#include "halfspace/eval/default_grid.hpp"
#include "halfspace/eval/search_progress.hpp"

namespace halfspace {

struct SearchOptions {
  /// The values of C. The default follows the scale of the data, and is extended while the best value is at
  /// its boundary.
  std::vector<double> grid{};
  FoldOptions folds{};
  /// The relative duality gap for the scan of the grid. Accuracy converges long before the objective does.
  double tolerance = 0.02;
  Metric metric = Metric::accuracy;
  /// Whether to cross-validate the best value with the trainer's own tolerance. If not, every result is the
  /// scan's estimate.
  bool confirm = true;
  /// Called after each iteration of each fit, never concurrently with itself or with the trainer's observer.
  std::function<void(const SearchProgress&)> on_progress{};
};

/// Over all held-out rows. Except for the chosen C, the values may be the scan's estimates. A structured
/// binding takes the first two members.
struct Trial {
  double C = 0;
  double accuracy = 0;
  double metric_value = 0;  ///< Of `SearchOptions::metric`.

  template <std::size_t Position, class Self>
  constexpr auto&& get(this Self&& self) {
    return detail::forward_member<Position, Self>(self.C, self.accuracy);
  }
};

/// A structured binding takes the first four members.
struct Search {
  double C = 0;               ///< The value with the best metric; among ties, the median.
  double accuracy = 0;        ///< If confirmed, what `cross_validate` gives for `C` on the same folds.
  std::vector<Trial> trials;  ///< By ascending C.
  /// If true, `trials` has only the values that every fold finished, and `C` is 0 if there are none.
  bool cancelled = false;
  double metric_value = 0;  ///< Of `SearchOptions::metric`, for `C`.

  template <std::size_t Position, class Self>
  constexpr auto&& get(this Self&& self) {
    return detail::forward_member<Position, Self>(self.C, self.accuracy, self.trials, self.cancelled);
  }
};

template <ClassLabel Label>
struct ValidatedSearch {
  Search search;
  /// What `cross_validate` gives for `search.C`. Absent if the search was cancelled or not confirmed.
  std::optional<CrossValidation<Label>> validation;
};

namespace detail {

/// The results of a search so far, and the decisions that follow from them.
class TrialTable {
 public:
  explicit TrialTable(Metric metric) : metric_(metric) {}

  /// Replaces any earlier result for `C`.
  void add_trial(double C, const HeldOutPredictions& predictions) {
    const double accuracy = compute_metric(Metric::accuracy, predictions);
    trials_[C] = {C, accuracy, metric_ == Metric::accuracy ? accuracy : compute_metric(metric_, predictions)};
  }

  /// `C_if_flat` is 0, or a trial that is selected if all have the same metric.
  [[nodiscard]] Search select_best_trial(double C_if_flat = 0) const {
    Search search;
    std::vector<Trial> best_trials;
    for (const auto& [C, trial] : trials_) {
      search.trials.push_back(trial);
      const double gain = best_trials.empty() ? 0 : compute_gain(trial, best_trials.front());
      if (gain > 0) best_trials.clear();
      if (gain >= 0) best_trials.push_back(trial);
    }
    if (best_trials.empty()) return search;
    const Trial& best =
        C_if_flat > 0 && is_flat() ? trials_.at(C_if_flat) : best_trials[best_trials.size() / 2];
    return {best.C, best.accuracy, std::move(search.trials), false, best.metric_value};
  }

  /// The values with which to extend the default grid, after `extension_count` earlier extensions. Empty if
  /// the grid is wide enough.
  [[nodiscard]] std::vector<double> get_grid_extension(int extension_count) const {
    constexpr int max_extension_count = 8;
    constexpr int max_flat_extension_count = 3;
    constexpr double min_continuous_gain = 1e-4;  // A metric of the scores has no exact ties.
    if (extension_count >= (is_flat() ? max_flat_extension_count : max_extension_count)) return {};
    const Search search = select_best_trial();
    // A boundary value must be strictly better than its neighbor, because the model stops changing beyond
    // some C in either direction.
    const auto is_best_at = [&](const Trial& boundary, const Trial& neighbor) {
      return boundary.metric_value == search.metric_value &&
             compute_gain(boundary, neighbor) > (is_label_metric(metric_) ? 0 : min_continuous_gain);
    };
    const std::vector<Trial>& trials = search.trials;
    if (is_best_at(trials.back(), trials[trials.size() - 2]) || (is_flat() && search.metric_value < 1))
      return extend_grid_upward(trials.back().C);
    if (is_best_at(trials[0], trials[1])) return extend_grid_downward(trials[0].C);
    return {};
  }

 private:
  /// Positive if `trial` is better than `other`.
  [[nodiscard]] double compute_gain(const Trial& trial, const Trial& other) const {
    return (metric_ == Metric::log_loss ? -1 : 1) * (trial.metric_value - other.metric_value);
  }
  [[nodiscard]] bool is_flat() const {
    return std::ranges::all_of(
        trials_, [&](const auto& entry) { return compute_gain(entry.second, trials_.begin()->second) == 0; });
  }

  Metric metric_;
  std::map<double, Trial> trials_;
};

/// Cross-validates each value of the ascending `grid`, warm-starting each fit from the previous one. The
/// result has only the values that every fold finished before a cancellation.
template <ConvexTrainer LinearTrainer, class T, class Label>
std::vector<HeldOutPredictions> scan_grid(const LinearTrainer& trainer, const FoldRunner<T, Label>& runner,
                                          const std::vector<double>& grid, RecordingOptions recording,
                                          SearchProgressReporter& reporter) {
  std::vector<HeldOutPredictions> predictions(grid.size(), HeldOutPredictions(to_size(runner.fold_count())));
  std::vector<std::size_t> finished_counts(to_size(runner.fold_count()));
  runner.for_each_fold([&](Index fold_index, const Fold<T, Label>& fold) {
    std::optional<Fit<typename LinearTrainer::scalar_type, Label>> fit;
    for (std::size_t k = 0; k < grid.size(); finished_counts[to_size(fold_index)] = ++k) {
      fit = fold.fit(reporter.attach_to_trainer(with_C(trainer, grid[k]), fold_index), fit ? &*fit : nullptr);
      if (fit->report.status == Status::cancelled) break;
      predictions[k][to_size(fold_index)] = fold.predict(fit->model, fit->report.status, recording);
      reporter.count_finished_fit();
    }
  });
  predictions.resize(*std::ranges::min_element(finished_counts));
  return predictions;
}

/// `validates` selects whether the result has a `validation`.
template <ConvexTrainer LinearTrainer, class T, class Label>
ValidatedSearch<Label> run_grid_search(const LinearTrainer& trainer, const FoldRunner<T, Label>& runner,
                                       const SearchOptions& options, bool validates) {
  const LinearTrainer scan_trainer =
      with_options(trainer, [&](auto& scan_options) { scan_options.tolerance = options.tolerance; });
  const bool is_default_grid = options.grid.empty();
  std::vector<double> grid = options.grid;
  if (is_default_grid) {
    auto all_rows = runner.make_fold(runner.fold_count());
    grid = make_default_grid(std::move(all_rows.rows), all_rows.weights);
  }
  std::ranges::sort(grid);
  const double C_if_flat = is_default_grid ? grid[fine_grid_size / 2] : 0;

  SearchProgressReporter reporter(options.on_progress, runner.fold_count());
  TrialTable table(options.metric);
  std::map<double, HeldOutPredictions> confirmations;  // By C.
  bool is_confirming = false;
  for (int extension_count = 0;;) {
    reporter.plan_trials(std::ssize(grid) + (options.confirm && !is_confirming ? 1 : 0));
    std::vector<HeldOutPredictions> predictions = scan_grid(
        is_confirming ? trainer : scan_trainer, runner, grid,
        {.assessments = is_confirming && validates, .scores = !is_label_metric(options.metric)}, reporter);
    for (std::size_t k = 0; k < predictions.size(); ++k) table.add_trial(grid[k], predictions[k]);
    ValidatedSearch<Label> result{table.select_best_trial(predictions.size() < grid.size() ? 0 : C_if_flat),
                                  std::nullopt};
    result.search.cancelled = predictions.size() < grid.size();
    if (result.search.cancelled) return result;
    if (is_confirming) confirmations[grid.front()] = std::move(predictions.front());

    grid = is_default_grid ? table.get_grid_extension(extension_count) : std::vector<double>();
    is_confirming = grid.empty();
    if (!is_confirming) {
      ++extension_count;
    } else if (options.confirm && !confirmations.contains(result.search.C)) {
      grid.push_back(result.search.C);
    } else {
      if (options.confirm && validates)
        result.validation =
            summarize_folds(confirmations.at(result.search.C), runner.labels(), runner.fold_indices());
      return result;
    }
  }
}

template <class Pipeline, class Input, class Y>
ValidatedSearch<LabelOf<Y>> search_pipeline(const Pipeline& pipeline, const Input& data, const Y& y,
                                            const SearchOptions& options, bool validates) {
  auto linear_trainer = PipelineTraits<Pipeline>::get_trainer(pipeline);
  static_assert(ConvexTrainer<decltype(linear_trainer)>, "halfspace: the perceptron has no C to search for");
  require_option(TrainerAccess::get_preprocessing_options(linear_trainer).C < infinity, "margin",
                 "a hard margin has no C to search for");
  for (const double C : options.grid)
    require_option(C > 0 && C < infinity, "grid", "grid contains {}; expected positive, finite values of C",
                   C);
  const auto runner = make_fold_runner(pipeline, data, y, options.folds);
  return run_grid_search(make_fold_trainer(pipeline, runner.class_count()), runner, options, validates);
}

}  // namespace detail

/// `trainer` is a soft-margin `LinearSVM` or a `LogisticRegression` with a matrix as `data`, or a
/// `TextClassifier` of either with documents. Its own C is ignored. If its observer cancels, the search
/// returns the trials that have finished.
template <class Trainer, class Input, class Y = std::initializer_list<int>>
Search search_C(const Trainer& trainer, const Input& data, const Y& y, const SearchOptions& options = {}) {
  return detail::search_pipeline(trainer, data, y, options, /*validates=*/false).search;
}

/// `search_C`, and the full cross-validation of its choice, which the confirmation has already computed.
template <class Trainer, class Input, class Y = std::initializer_list<int>>
ValidatedSearch<LabelOf<Y>> search_and_validate(const Trainer& trainer, const Input& data, const Y& y,
                                                const SearchOptions& options = {}) {
  return detail::search_pipeline(trainer, data, y, options, /*validates=*/true);
}

}  // namespace halfspace

template <>
struct std::tuple_size<halfspace::Trial> : std::integral_constant<std::size_t, 2> {};
template <std::size_t Position>
struct std::tuple_element<Position, halfspace::Trial>
    : halfspace::detail::BoundMember<Position, halfspace::Trial> {};
template <>
struct std::tuple_size<halfspace::Search> : std::integral_constant<std::size_t, 4> {};
template <std::size_t Position>
struct std::tuple_element<Position, halfspace::Search>
    : halfspace::detail::BoundMember<Position, halfspace::Search> {};
