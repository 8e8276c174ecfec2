// Any bytes are either rejected or load as a usable model. They are also tried inside a frame of each format
// with a valid checksum, so that they reach the code that parses the body.
#include <halfspace/serialization/save_load.hpp>
#include <sstream>

namespace {

void load_and_predict(std::istream& stream) {
  try {
    const auto file = halfspace::load<halfspace::ModelFile<double>>(stream);
    std::ostringstream copy;
    halfspace::save(file, copy);
    if (file.tfidf) std::ignore = file.tfidf->transform({"the cold soup 很好吃 average"});
    for (halfspace::Index k = 0; file.tfidf && k < file.tfidf->size(); ++k) std::ignore = file.tfidf->term(k);
    if (!file.linear) return;
    std::ignore = file.linear->top_classes(Eigen::VectorXd::Ones(file.linear->features()), 3);
    if (file.tfidf)
      std::ignore = halfspace::TextModel<double>(*file.tfidf, *file.linear).explain("cold soup");
  } catch (const halfspace::FileError&) {
    return;
  } catch (const halfspace::InvalidInput&) {  // Weights so large that a score overflows.
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  constexpr std::size_t header_bytes = 20;
  constexpr std::size_t checksum_bytes = 4;
  std::istringstream raw(std::string(bytes, size));
  load_and_predict(raw);
  if (size < header_bytes + checksum_bytes) return 0;
  const std::string_view body(bytes + header_bytes, size - header_bytes - checksum_bytes);
  for (std::uint32_t format = 1; format <= halfspace::detail::current_model_format; ++format) {
    std::stringstream framed;
    halfspace::detail::write_frame(framed, [&](auto& out) { out.write_bytes(body); }, format);
    load_and_predict(framed);
  }
  return 0;
}
