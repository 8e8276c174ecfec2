# bench/run builds these targets by name. They are not part of the default target.
halfspace_find_dependency(benchmark)
if(TARGET benchmark::benchmark)
  halfspace_add_executable(bench-convergence convergence.cpp LIBRARIES benchmark::benchmark)
  halfspace_add_executable(bench-kernels kernels.cpp LIBRARIES benchmark::benchmark)
  set_target_properties(bench-convergence bench-kernels PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  message(STATUS "halfspace: skipping the benchmarks because Google Benchmark was not found (bench/run installs it)")
endif()

# bench/run loads a native and a portable build of this module into one process, so the symbols are hidden.
add_library(bench-c-api MODULE EXCLUDE_FROM_ALL compare/c_api.cpp)
target_link_libraries(bench-c-api PRIVATE halfspace_solvers)
set_target_properties(bench-c-api PROPERTIES PREFIX "" SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(bench-c-api halfspace_solvers PROPERTIES
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON)
