halfspace_generate_docs_test(docs_test ${PROJECT_SOURCE_DIR}/docs/mpi.md)
halfspace_add_executable(test-mpi mpi_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/docs_test.cpp
                     LIBRARIES halfspace::mpi Catch2::Catch2WithMain)
target_include_directories(test-mpi PRIVATE ..)
halfspace_disable_optimization(test-mpi)
set_target_properties(test-mpi PROPERTIES UNITY_BUILD ON)

set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
add_test(NAME test-mpi COMMAND ${launcher} $<TARGET_FILE:test-mpi> --order decl)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/positive.svm "1 1:3 2:3\n1 1:4 2:3\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/negative.svm "-1 1:1 2:1\n")
add_test(NAME example-mpi COMMAND ${launcher} $<TARGET_FILE:halfspace-mpi-train> model.hs positive.svm negative.svm)
set_tests_properties(example-mpi PROPERTIES PASS_REGULAR_EXPRESSION "status converged\nprimal 0.25\n")
add_test(NAME example-mpi-preserves-input COMMAND ${launcher} $<TARGET_FILE:halfspace-mpi-train> positive.svm positive.svm negative.svm)
set_tests_properties(example-mpi-preserves-input PROPERTIES PASS_REGULAR_EXPRESSION "is not overwritten")
# Open MPI runs as root, or with more ranks than cores, only with these variables.
set_tests_properties(test-mpi example-mpi example-mpi-preserves-input PROPERTIES TIMEOUT 300 ENVIRONMENT
  "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMP_NUM_THREADS=1")
