# Installs the public headers and the CMake package.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/fa3-c TYPE INCLUDE)
install(FILES include/fa3/Pipeline.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fa3)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/FA3)
install(EXPORT FA3RuntimeTargets NAMESPACE FA3:: DESTINATION ${package})
install(EXPORT FA3CompilerTargets NAMESPACE FA3:: DESTINATION ${package})
configure_file(cmake/FA3Config.cmake.in package/FA3Config.cmake @ONLY)
# A later release serves a program that was written for an earlier one.
write_basic_package_version_file(package/FA3ConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
