// Any bytes are either rejected or read into a matrix that round-trips through `write_libsvm`.
#include <cstdlib>
#include <halfspace/data/libsvm.hpp>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  std::istringstream input(std::string(bytes, size));
  halfspace::LibsvmData<double> data;
  try {
    data = halfspace::read_libsvm(input, {.max_line_bytes = 2000});
  } catch (const halfspace::FileError&) {
    return 0;
  }
  std::stringstream copy;
  halfspace::write_libsvm(data.X, data.y, copy);
  const auto reloaded = halfspace::read_libsvm(copy, {.features = data.X.cols()});
  if (reloaded.y != data.y || (data.X.rows() > 0 && data.X.cols() > 0 && (reloaded.X - data.X).norm() != 0))
    std::abort();
  return 0;
}
