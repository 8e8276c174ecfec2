// The LINR section: a `LinearModel`.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "halfspace/model/linear_model.hpp"
#include "halfspace/serialization/fields.hpp"

namespace halfspace::detail {

template <class Scalar, class Label>
void write_linear_section(FieldWriter& out, const LinearModel<Scalar, Label>& model) {
  const bool has_integer_labels = !std::same_as<Label, std::string>;
  out.write_byte(has_integer_labels);
  out.write_count(model.classes().size());
  for (const Label& label : model.classes()) out.write_string(format_label(label));
  out.write_byte(model.link().kind);
  out.write_number(model.link().scale);
  for (Index k = 0; k < model.scorers(); ++k) out.write_number(model.bias(k));
  out.write_count(model.features());
  out.write_numbers(model.weight_matrix().data(), model.weight_matrix().size());
}

template <ClassLabel Label>
std::vector<Label> read_classes(FieldReader& in) {
  const bool has_integer_labels = in.read_enum(true);
  if (!has_integer_labels && !std::same_as<Label, std::string>)
    in.throw_error("the model has string labels; load it with std::string as the label type");
  std::vector<Label> classes;
  for (const std::string& text : in.read_strings()) {
    const std::optional<Label> label = parse_label<Label>(text);
    if (!label) in.throw_error("the label {} is out of the range of the label type", quote_text(text));
    classes.push_back(*label);
  }
  return classes;
}

template <class Scalar, class Label>
LinearModel<Scalar, Label> read_linear_section(FieldReader& in) {
  using Model = LinearModel<Scalar, Label>;
  std::vector<Label> classes = read_classes<Label>(in);
  const Link link{in.read_enum(Link::Kind::softmax), in.read_number<double>()};
  const Index scorer_count = get_scorer_count(std::ssize(classes));
  auto biases = in.read_matrix<typename Model::Vector>(scorer_count, 1);
  auto weights = in.read_matrix<typename Model::WeightMatrix>(in.read_count(sizeof(float)), scorer_count);
  return {std::move(classes), std::move(weights), std::move(biases), link};
}

}  // namespace halfspace::detail
