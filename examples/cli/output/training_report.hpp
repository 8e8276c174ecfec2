// The summary that `train` and `validate` print.
#pragma once

#include <halfspace/eval/cross_validation.hpp>
#include <halfspace/eval/search.hpp>
#include <variant>

#include "input/dataset.hpp"
#include "options/arguments.hpp"

namespace cli {

struct TrainingResult {
  std::optional<halfspace::Search> search;
  double C = 0;
  /// Set by `validate`, which leaves the members below at their defaults.
  std::optional<halfspace::CrossValidation<int>> validation;
  std::variant<halfspace::Report, halfspace::PerceptronReport> report;
  Index feature_count = 0;
  std::optional<double> margin;
  std::optional<double> threshold;
  bool is_loss_replaced = false;
  std::uint64_t model_bytes = 0;
  double seconds = 0;  ///< From reading the data to saving the model.
  std::optional<halfspace::TextRecipe> recipe;

  [[nodiscard]] halfspace::Status get_status() const {
    return validation ? validation->status : std::visit([](const auto& fit) { return fit.status; }, report);
  }
};

std::string format_training_report(const TrainArguments& arguments, const Dataset& dataset,
                                   const TrainingResult& result);

}  // namespace cli
