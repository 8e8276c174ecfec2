// Replaces malloc to record the largest allocation. It needs the GNU C library, and no sanitizer.
#include <malloc.h>

#include <atomic>

#include "support/catch.hpp"
#include "support/data.hpp"

namespace {
std::atomic<std::size_t> max_allocation_bytes = 0;
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming,*-parameter-name)
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  if (size > max_allocation_bytes) max_allocation_bytes = size;
  return __libc_malloc(size);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming,*-parameter-name)

TEMPLATE_TEST_CASE("Row-major data is not copied, in either precision", "", float, double) {
  using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Dataset set = make_random_dataset({.rows = 8000, .cols = 200});
  const RowMajorMatrix values = set.X.cast<float>();
  const hs::SparseRows<float> sparse = values.sparseView();
  const std::size_t bytes = static_cast<std::size_t>(values.size()) * sizeof(float);
  const auto measure_max_allocation = [&](const auto& X) {
    max_allocation_bytes = 0;
    const auto fit = hs::LinearSVM<TestType>({.C = 0.01}).fit(X, set.y);
    CHECK(fit.model.predict(X).size() == 8000);
    return max_allocation_bytes.load();
  };
  CHECK(measure_max_allocation(Eigen::Map<const RowMajorMatrix>(values.data(), 8000, 200)) < bytes / 8);
  CHECK(measure_max_allocation(sparse) < bytes / 8);
  // Column-major data is converted once, which shows that the hook works.
  CHECK(measure_max_allocation(set.X) >= bytes);
}
