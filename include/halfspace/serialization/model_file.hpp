// The content of a model file, and the layout of its body in each format.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "halfspace/serialization/linear_section.hpp"
#include "halfspace/serialization/schema_sections.hpp"
#include "halfspace/serialization/tfidf_section.hpp"

namespace halfspace {

/// Everything that a model file can hold. A `TfidfModel` is saved as `tfidf`, a `LinearModel` as `linear`,
/// and a `TextModel` as both. Load this type to accept any file.
template <Real Scalar, ClassLabel Label = std::string>
struct ModelFile {
  using scalar_type = Scalar;
  using label_type = Label;

  std::optional<TfidfModel<Scalar>> tfidf{};
  std::optional<LinearModel<Scalar, Label>> linear{};
  /// The table columns that the model reads, if it was trained on any.
  std::vector<std::string> input_names{};
  std::string label_name{};
  std::optional<TableSchema> table_schema{};    ///< The layout of the training table.
  std::optional<LibsvmSchema> libsvm_schema{};  ///< The index convention of the LIBSVM training data.
};

/// Finds a custom tokenizer by the name that a file records. A `Tokenizer` converts to one.
class TokenizerSource {
 public:
  TokenizerSource() = default;
  // NOLINTNEXTLINE(*-explicit-*): the conversion is part of the interface.
  TokenizerSource(Tokenizer tokenizer)
      : find_([tokenizer = std::move(tokenizer)](std::string_view /*name*/) { return tokenizer; }) {}
  explicit TokenizerSource(std::function<std::optional<Tokenizer>(std::string_view)> find)
      : find_(std::move(find)) {}

  std::optional<Tokenizer> operator()(std::string_view name) const {
    return find_ ? find_(name) : std::nullopt;
  }

 private:
  std::function<std::optional<Tokenizer>(std::string_view)> find_;
};

namespace detail {

/// As in PNG, a reader skips an unknown section only if its tag starts with a lowercase letter.
namespace section_tag {
inline constexpr std::string_view column_names = "NAME";
inline constexpr std::string_view table_schema = "TABL";
inline constexpr std::string_view libsvm_schema = "LSVM";
inline constexpr std::string_view tfidf = "TFID";
inline constexpr std::string_view linear = "LINR";
}  // namespace section_tag

/// Throws `InvalidInput` if the parts of `file` are inconsistent.
template <class File>
void check_model_file(const File& file) {
  require(file.tfidf || file.linear, "the ModelFile has neither tfidf nor linear");
  if (file.table_schema) check_schema(*file.table_schema);
  if (file.libsvm_schema) check_schema(*file.libsvm_schema);
  if (!file.linear) return;
  const auto check_feature_count = [&](Index count, const char* noun) {
    require(count == file.linear->features(), "there are {} {} but the model has {} features", count, noun,
            file.linear->features());
  };
  if (file.tfidf) check_feature_count(file.tfidf->size(), "terms");
  if (!file.tfidf && !file.input_names.empty())
    check_feature_count(std::ssize(file.input_names), "column names");
  if (!file.table_schema) return;
  const Index numeric_count = std::ssize(file.table_schema->find_positions(ColumnRole::numeric));
  const bool has_text = !file.table_schema->find_positions(ColumnRole::text).empty();
  require(has_text == file.tfidf.has_value() && (!has_text || numeric_count == 0),
          "the roles in the table schema do not match the model's input");
  if (!has_text) check_feature_count(numeric_count, "numeric columns");
}

template <class File>
void write_body(FieldWriter& body, const File& file) {
  constexpr std::size_t real_bytes = sizeof(typename File::scalar_type);
  if (!file.input_names.empty() || !file.label_name.empty()) {
    body.write_section(section_tag::column_names, [&](FieldWriter& out) {
      out.write_strings(file.input_names);
      out.write_string(file.label_name);
    });
  }
  if (file.table_schema)
    body.write_section(section_tag::table_schema,
                       [&](FieldWriter& out) { write_table_section(out, *file.table_schema); });
  if (file.libsvm_schema)
    body.write_section(section_tag::libsvm_schema,
                       [&](FieldWriter& out) { write_libsvm_section(out, *file.libsvm_schema); });
  if (file.tfidf) {
    body.write_section(section_tag::tfidf, [&](FieldWriter& out) {
      out.write_byte(real_bytes);
      write_tfidf_section(out, *file.tfidf);
    });
  }
  if (file.linear) {
    body.write_section(section_tag::linear, [&](FieldWriter& out) {
      out.write_byte(real_bytes);
      write_linear_section(out, *file.linear);
    });
  }
}

/// Format 1 has no tags: a bit mask says which of the two models follow the column names.
template <class Scalar, class Label>
ModelFile<Scalar, Label> read_format_1_body(FieldReader& in, const TokenizerSource& tokenizer) {
  constexpr unsigned linear_bit = 1;
  constexpr unsigned tfidf_bit = 2;
  const unsigned parts = in.read_enum(linear_bit | tfidf_bit);
  in.read_real_size();
  ModelFile<Scalar, Label> file{.input_names = in.read_strings(),
                                .label_name = std::string(in.read_string())};
  if ((parts & tfidf_bit) != 0) file.tfidf = read_tfidf_section<Scalar>(in, tokenizer);
  if ((parts & linear_bit) != 0) file.linear = read_linear_section<Scalar, Label>(in);
  in.check_at_end();
  return file;
}

template <class Scalar, class Label>
ModelFile<Scalar, Label> read_body(FieldReader& body, const TokenizerSource& tokenizer) {
  if (body.get_format() == 1) return read_format_1_body<Scalar, Label>(body, tokenizer);
  ModelFile<Scalar, Label> file;
  std::vector<std::string_view> tags;
  while (!body.is_at_end()) {
    auto [tag, in] = body.read_section();
    if (tag[0] >= 'a' && tag[0] <= 'z') continue;
    body.check(std::find(tags.begin(), tags.end(), tag) == tags.end(), "a section occurs twice");
    tags.push_back(tag);
    if (tag == section_tag::column_names) {
      file.input_names = in.read_strings();
      file.label_name = in.read_string();
    } else if (tag == section_tag::table_schema) {
      file.table_schema = read_table_section(in);
    } else if (tag == section_tag::libsvm_schema) {
      file.libsvm_schema = read_libsvm_section(in);
    } else if (tag == section_tag::tfidf) {
      in.read_real_size();
      file.tfidf = read_tfidf_section<Scalar>(in, tokenizer);
    } else if (tag == section_tag::linear) {
      in.read_real_size();
      file.linear = read_linear_section<Scalar, Label>(in);
    } else {
      in.throw_error("the model has the section {}, which needs a later version of halfspace",
                     quote_text(tag));
    }
    in.check_at_end();
  }
  return file;
}

}  // namespace detail
}  // namespace halfspace
