# halfspace::icu and halfspace::mpi, for the two optional headers. Each is defined only if its library has been found,
# so a project calls find_package(ICU COMPONENTS uc) or find_package(MPI) before it imports halfspace.
function(halfspace_add_optional_target name library)
  if(TARGET ${library} AND NOT TARGET ${name})
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(${name} INTERFACE halfspace::halfspace ${library})
  endif()
endfunction()

halfspace_add_optional_target(halfspace::icu ICU::uc)
halfspace_add_optional_target(halfspace::mpi MPI::MPI_CXX)

# Adds a static library with explicit instantiations of the solvers, so that the targets that link it do not
# instantiate them. It is built only on demand, with the flags of `base_target` and of the enclosing project.
function(halfspace_add_solver_library name base_target)
  # One translation unit for both scalar types compiles the code that they share only once.
  set(source ${CMAKE_CURRENT_BINARY_DIR}/halfspace_solvers.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include <halfspace/train/solve.hpp>
HALFSPACE_COMPILE_SOLVERS(float)
HALFSPACE_COMPILE_SOLVERS(double)
]])
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PUBLIC ${base_target})
  target_compile_definitions(${name} INTERFACE HALFSPACE_COMPILED)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF CXX_SCAN_FOR_MODULES OFF)
endfunction()

if(NOT TARGET halfspace_compiled AND CMAKE_CXX_COMPILER_LOADED)
  halfspace_add_solver_library(halfspace_compiled halfspace::halfspace)
  add_library(halfspace::compiled ALIAS halfspace_compiled)
  set_target_properties(halfspace_compiled PROPERTIES EXPORT_COMPILE_COMMANDS OFF POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(halfspace_compiled PUBLIC $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
endif()
