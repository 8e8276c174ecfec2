// Saving and loading models. A file holds all that prediction needs, and is the same on every platform.
#pragma once

#include <filesystem>
#include <istream>
#include <ostream>
#include <string>
#include <utility>

#include "halfspace/io/atomic_file.hpp"
#include "halfspace/serialization/frame.hpp"
#include "halfspace/serialization/model_file.hpp"
#include "halfspace/text_model.hpp"

namespace halfspace {
namespace detail {

template <class File>
std::string_view get_model_kind(const File& file) {
  return !file.tfidf ? "LinearModel" : file.linear ? "TextModel" : "TfidfModel";
}

/// Converts a model to and from a `ModelFile`. `kind` is the `get_model_kind` that it requires, or empty for
/// any.
template <class Model>
struct StorageTraits;

template <class Scalar, class Label>
struct StorageTraits<ModelFile<Scalar, Label>> {
  using File = ModelFile<Scalar, Label>;
  static constexpr std::string_view kind{};
  static File to_file(const File& file) { return file; }
  static File from_file(File file) { return file; }
};
template <class Scalar, class Label>
struct StorageTraits<LinearModel<Scalar, Label>> {
  using File = ModelFile<Scalar, Label>;
  static constexpr std::string_view kind = "LinearModel";
  static File to_file(const LinearModel<Scalar, Label>& model) { return {.linear = model}; }
  static LinearModel<Scalar, Label> from_file(const File& file) { return file.linear.value(); }
};
template <class Scalar>
struct StorageTraits<TfidfModel<Scalar>> {
  using File = ModelFile<Scalar>;
  static constexpr std::string_view kind = "TfidfModel";
  static File to_file(const TfidfModel<Scalar>& model) { return {.tfidf = model}; }
  static TfidfModel<Scalar> from_file(const File& file) { return file.tfidf.value(); }
};
template <class Scalar, class Label>
struct StorageTraits<TextModel<Scalar, Label>> {
  using File = ModelFile<Scalar, Label>;
  static constexpr std::string_view kind = "TextModel";
  static File to_file(const TextModel<Scalar, Label>& model) { return {model.tfidf(), model.linear()}; }
  static TextModel<Scalar, Label> from_file(const File& file) {
    return {file.tfidf.value(), file.linear.value()};
  }
};

template <class Model>
std::uint64_t write_model(const Model& model, std::ostream& stream) {
  const auto file = StorageTraits<Model>::to_file(model);
  check_model_file(file);
  return write_frame(stream, [&](FieldWriter& body) { write_body(body, file); });
}

template <class Model>
Model read_model(std::istream& stream, const std::string& name, const TokenizerSource& tokenizer) {
  using Traits = StorageTraits<Model>;
  const Frame frame(make_byte_source(stream, name), name);
  FieldReader body = frame.make_body_reader();
  try {
    auto file =
        read_body<typename Traits::File::scalar_type, typename Traits::File::label_type>(body, tokenizer);
    check_model_file(file);
    if (!Traits::kind.empty() && get_model_kind(file) != Traits::kind)
      body.throw_error("the file holds a {}; expected a {}", get_model_kind(file), Traits::kind);
    return Traits::from_file(std::move(file));
  } catch (const InvalidInput& error) {
    body.throw_error("corrupt model file: {}", error.what());
  }
}

}  // namespace detail

/// A `LinearModel`, `TfidfModel`, `TextModel` or `ModelFile`.
template <class Model>
concept Saveable = requires { detail::StorageTraits<Model>::kind; };

/// Writes a model to a binary stream, and returns its size in bytes. Throws `FileError` if the stream fails.
template <Saveable Model>
std::uint64_t save(const Model& model, std::ostream& stream) {
  errno = 0;
  const std::uint64_t size = detail::write_model(model, stream);
  detail::check_written(stream, "the model to the stream");
  return size;
}

/// Replaces the file atomically: if the disk fills or the process is killed, the previous file is intact.
template <Saveable Model>
std::uint64_t save(const Model& model, const std::filesystem::path& path) {
  std::uint64_t size = 0;
  detail::write_atomically(path, [&](std::ostream& stream) { size = detail::write_model(model, stream); });
  return size;
}

/// Throws `FileError` unless `path` is writable and saving to it would destroy no data but a model. `save`
/// itself replaces any file, so a program calls this on a path from its user, before it trains.
inline void check_model_output(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  check_writable(path);
  std::error_code ignored;
  if (!fs::exists(path, ignored) || (is_written_in_place(path) && !fs::is_block_file(path, ignored))) return;
  std::string prefix(detail::model_magic.size(), '\0');
  prefix.resize(detail::to_size(open_input_file(path).read(prefix.data(), std::ssize(prefix)).gcount()));
  if (detail::model_magic.starts_with(prefix)) return;
  throw FileError(
      std::format("{} exists and is not a model file, so it is not overwritten. Remove it or choose "
                  "another output path",
                  format_path(path)));
}

/// Reads one model, and no byte past it. Throws `FileError` if it is corrupt, of another kind, or was trained
/// with another tokenizer. Any file loads with string labels, and a file of `float` also loads as `double`.
template <Saveable Model>
Model load(std::istream& stream, const TokenizerSource& tokenizer = {}) {
  return detail::read_model<Model>(stream, "the stream", tokenizer);
}

template <Saveable Model>
Model load(const std::filesystem::path& path, const TokenizerSource& tokenizer = {}) {
  std::ifstream file = open_input_file(path);
  Model model = detail::read_model<Model>(file, format_path(path), tokenizer);
  if (file.peek() != std::ifstream::traits_type::eof())
    throw FileError(
        std::format("{}: corrupt model file: there are bytes after the checksum", format_path(path)));
  return model;
}

}  // namespace halfspace
