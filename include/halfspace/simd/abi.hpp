// The name of an inline namespace that encodes the build settings on which the solvers' data layout depends.
//
// An Eigen vector that is allocated under one alignment and freed under another corrupts the heap. The entry
// points of precompiled solvers are declared in this namespace, so a caller with other settings, such as
// another -march, gets an undefined reference to a name like `abi_simd32_eigen4_align32_malloc0::solve`.
#pragma once

#include <Eigen/Core>

#include "halfspace/simd/vector.hpp"

// NOLINTBEGIN(*-macro-*): an identifier can be composed only by the preprocessor.
#define HALFSPACE_PASTE_ABI_NAME(simd, eigen, align, malloc_aligned) \
  abi_simd##simd##_eigen##eigen##_align##align##_malloc##malloc_aligned
#define HALFSPACE_EXPAND_ABI_NAME(...) HALFSPACE_PASTE_ABI_NAME(__VA_ARGS__)
#define HALFSPACE_ABI_NAMESPACE                                                                   \
  HALFSPACE_EXPAND_ABI_NAME(HALFSPACE_SIMD_BYTES, EIGEN_MAJOR_VERSION, EIGEN_DEFAULT_ALIGN_BYTES, \
                            EIGEN_MALLOC_ALREADY_ALIGNED)
// NOLINTEND(*-macro-*)
