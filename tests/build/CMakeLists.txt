# Tests of what must compile and what must not.
halfspace_add_executable(test-macros macros_first.cpp macros_main.cpp)
halfspace_disable_optimization(test-macros)
set_target_properties(test-macros PROPERTIES UNITY_BUILD OFF)
add_test(NAME test-macros COMMAND test-macros)

# Adds a test that the first error from compiling invalid_arguments.cpp with `flag` matches `expected_message`.
function(halfspace_add_compile_error_test name flag expected_message)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL invalid_arguments.cpp)
  target_link_libraries(${name} PRIVATE halfspace::halfspace)
  target_compile_options(${name} PRIVATE -Wfatal-errors ${flag})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${expected_message}" RESOURCE_LOCK build)
endfunction()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  halfspace_add_compile_error_test(rejects-fast-math -ffast-math "without -ffast-math")
  halfspace_add_compile_error_test(rejects-cxx20 -std=c++20 "requires C\\+\\+23")
  halfspace_add_compile_error_test(rejects-invalid-x -DINVALID_X "X must be an Eigen matrix")
  halfspace_add_compile_error_test(rejects-invalid-y -DINVALID_Y "y must be an Eigen vector")
  halfspace_add_compile_error_test(rejects-invalid-documents -DINVALID_DOCUMENTS "documents must be a range")

  add_executable(rejects-abi-mismatch EXCLUDE_FROM_ALL abi_mismatch.cpp)
  target_link_libraries(rejects-abi-mismatch PRIVATE halfspace_solvers)
  target_compile_definitions(rejects-abi-mismatch PRIVATE EIGEN_MAX_ALIGN_BYTES=128)
  halfspace_disable_optimization(rejects-abi-mismatch)
  set_target_properties(rejects-abi-mismatch PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME rejects-abi-mismatch COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target rejects-abi-mismatch)
  set_tests_properties(rejects-abi-mismatch PROPERTIES PASS_REGULAR_EXPRESSION "abi_simd[0-9]+_eigen[0-9]+_align128"
                                                       RESOURCE_LOCK build)
endif()
