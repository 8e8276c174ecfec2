add_subdirectory(cli)

foreach(name classify_text hard_margin online_learning perceptron_steps risk_path term_selection)
  halfspace_add_executable(${name} ${name}.cpp)
  halfspace_disable_optimization(${name})
endforeach()

if(TARGET halfspace::mpi)
  halfspace_add_executable(halfspace-mpi-train mpi/train.cpp LIBRARIES halfspace::mpi)
else()
  message(STATUS "halfspace: skipping halfspace-mpi-train because MPI was not found")
endif()
