// A saved model, applied to records in batches of bounded size.
#pragma once

#include <functional>
#include <halfspace/serialization/save_load.hpp>

#include "input/record_reader.hpp"
#include "options/arguments.hpp"

namespace cli {

struct Batch {
  std::vector<std::string> labels;
  std::vector<std::string> documents;
  std::vector<std::string> locations;  ///< Empty unless a flag needs them.
  const halfspace::SparseRows<double>* features = nullptr;
};

class Predictor {
 public:
  /// Every file loads as this type without loss.
  using File = halfspace::ModelFile<double, std::string>;

  /// `arguments` must outlive the predictor.
  explicit Predictor(const ModelArguments& arguments);

  [[nodiscard]] const File& get_file() const { return file_; }
  [[nodiscard]] const halfspace::LinearModel<double, std::string>& get_linear() const {
    return *file_.linear;
  }
  [[nodiscard]] const std::optional<halfspace::TextModel<double>>& get_text() const { return text_; }

  /// Reads DATA, or standard input if there is none. The records before an invalid one are processed before
  /// its error is thrown.
  RowCounts for_each_batch(bool needs_labels,
                           const std::function<void(const Batch&)>& process) const;  // NOLINT(*-nodiscard)

 private:
  const ModelArguments& arguments_;
  File file_;
  std::optional<halfspace::TextModel<double>> text_;
};

}  // namespace cli
