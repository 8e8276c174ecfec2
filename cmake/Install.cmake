include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/halfspace)
install(TARGETS halfspace EXPORT halfspace FILE_SET HEADERS)
install(FILES include/halfspace/icu_tokenizer.hpp include/halfspace/mpi.hpp include/halfspace/mpi_collectives.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/halfspace)
install(EXPORT halfspace NAMESPACE halfspace:: FILE halfspaceTargets.cmake DESTINATION ${package_directory})
write_basic_package_version_file(halfspaceConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/halfspaceConfig.cmake cmake/CheckRequirements.cmake cmake/OptionalTargets.cmake
              ${PROJECT_BINARY_DIR}/halfspaceConfigVersion.cmake DESTINATION ${package_directory})

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT licenses)
# The LGPL requires its text to accompany a program that contains libcsv.
get_property(csv_license_files GLOBAL PROPERTY csv_STATIC_LICENSE_FILES)
if(csv_license_files AND TARGET halfspace-cli)
  install(FILES ${csv_license_files} DESTINATION ${CMAKE_INSTALL_DOCDIR}/libcsv COMPONENT licenses)
endif()

# The include path is relative to the .pc file, so that the installed tree is relocatable.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/halfspace.pc.in halfspace.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/halfspace.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

foreach(program halfspace-cli halfspace-mpi-train)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  # The patterns match absolute paths. The anchor keeps tests/build/, and a checkout below a directory named build.
  string(REGEX QUOTE source_pattern "${PROJECT_SOURCE_DIR}")
  set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git(/|$)|build[^/]*/|\\.[a-z]+_cache/)" "/__pycache__/")
  include(CPack)
endif()
