halfspace_find_dependency(CLI11)
halfspace_find_dependency(nlohmann_json)
halfspace_find_dependency(csv)
foreach(library CLI11::CLI11 nlohmann_json::nlohmann_json csv::csv ICU::uc)
  if(NOT TARGET ${library})
    message(STATUS "halfspace: skipping the program because ${library} was not found (examples/run installs it)")
    return()
  endif()
endforeach()

# The program without main(), so that the unit tests and the fuzz targets can link it. Each library is one translation
# unit, because every unit parses Eigen and instantiates std::format and the scoring code.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS commands/*.cpp input/*.cpp output/*.cpp)
add_library(halfspace-cli-lib STATIC ${sources})
target_include_directories(halfspace-cli-lib PUBLIC .)
target_link_libraries(halfspace-cli-lib PUBLIC halfspace_solvers nlohmann_json::nlohmann_json ICU::uc
                      PRIVATE csv::csv)
# -O3 would lengthen the compilation without making the program faster. The solvers are a separate library.
target_compile_options(halfspace-cli-lib PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O2>)

# Argument parsing runs once, so it is not optimized.
file(GLOB option_sources CONFIGURE_DEPENDS options/*.cpp)
add_library(halfspace-cli-options STATIC ${option_sources})
target_link_libraries(halfspace-cli-options PRIVATE halfspace-cli-lib CLI11::CLI11)
target_compile_options(halfspace-cli-options PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(halfspace-cli-lib INTERFACE halfspace-cli-options)
set_target_properties(halfspace-cli-lib halfspace-cli-options PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The linker keeps the first definition of an inline function, so the optimized objects precede the libraries.
halfspace_add_executable(halfspace-cli main.cpp $<TARGET_OBJECTS:halfspace-cli-lib> LIBRARIES halfspace-cli-lib)
set_target_properties(halfspace-cli PROPERTIES OUTPUT_NAME halfspace)
