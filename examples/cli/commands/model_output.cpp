#include "commands/model_output.hpp"

#include <unistd.h>

#include "options/exit_status.hpp"

namespace cli {
namespace {

template <class File>
void add_schema(const TrainArguments& arguments, const Dataset& dataset, File& file) {
  using halfspace::ColumnRole;
  if (dataset.kind == InputKind::numeric && !dataset.table_schema)
    file.libsvm_schema = halfspace::make_libsvm_schema(dataset.X, arguments.input.index_base);
  file.table_schema = dataset.table_schema;
  if (!file.table_schema) return;
  for (const auto& [position, name, role] : file.table_schema->columns) {
    const std::string name_or_number = name.empty() ? std::to_string(position + 1) : name;
    if (role == ColumnRole::label) file.label_name = name_or_number;
    if (role == ColumnRole::text || (role == ColumnRole::numeric && file.table_schema->has_header))
      file.input_names.push_back(name_or_number);
  }
}

}  // namespace

std::filesystem::path get_output_path(const TrainArguments& arguments) {
  return arguments.output == "-" ? "/dev/stdout" : arguments.output;
}

void check_output_path(const TrainArguments& arguments) {
  const std::filesystem::path output = get_output_path(arguments);
  std::error_code ignored;
  for (const std::filesystem::path& input : {arguments.data, arguments.stop_words}) {
    if (input != "-" && std::filesystem::equivalent(output, input, ignored))
      throw UsageError(std::format("the model would overwrite {}", format_path(input)));
  }
  if (output == "/dev/stdout" && ::isatty(STDOUT_FILENO) != 0)
    throw UsageError("a model is binary, and standard output is a terminal. Redirect it to a file or a pipe");
  halfspace::check_writable(output);
}

template <class Scalar>
std::uint64_t save_model(const TrainArguments& arguments, const Dataset& dataset,
                         const std::optional<halfspace::TfidfModel<Scalar>>& tfidf,
                         const halfspace::LinearModel<Scalar, int>& model) {
  const auto save_with_labels = [&]<class Label>(const std::vector<Label>& labels) {
    std::vector<Label> classes;
    for (const int index : model.classes()) classes.push_back(labels[static_cast<std::size_t>(index)]);
    halfspace::ModelFile<Scalar, Label> file{tfidf, model.with_classes(classes)};
    add_schema(arguments, dataset, file);
    const std::filesystem::path output = get_output_path(arguments);
    // A write to a pipe can block, so it must stay interruptible.
    std::optional<SignalDeferral> deferral;
    if (!halfspace::is_written_in_place(output)) deferral.emplace();
    return halfspace::save(file, output);
  };
  return dataset.integer_classes ? save_with_labels(*dataset.integer_classes)
                                 : save_with_labels(dataset.classes);
}

template std::uint64_t save_model(const TrainArguments&, const Dataset&,
                                  const std::optional<halfspace::TfidfModel<float>>&,
                                  const halfspace::LinearModel<float, int>&);
template std::uint64_t save_model(const TrainArguments&, const Dataset&,
                                  const std::optional<halfspace::TfidfModel<double>>&,
                                  const halfspace::LinearModel<double, int>&);

}  // namespace cli
