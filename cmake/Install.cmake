# What `cmake --install` lays out, and the archive that CPack makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/offload)
install(TARGETS offload offload_core offload_kernels EXPORT offload-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/offload TYPE INCLUDE)
install(EXPORT offload-targets NAMESPACE offload:: DESTINATION ${package_folder})
configure_file(cmake/offload-config.cmake.in package/offload-config.cmake @ONLY)
# Before 1.0, a minor version may break the API.
write_basic_package_version_file(package/offload-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

install(FILES README.md CHANGELOG.md CONTRIBUTING.md java/src/main/resources/META-INF/NOTICE
  TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(OFFLOAD_COMMAND)
  install(TARGETS offload-command)
endif()
if(OFFLOAD_JAVA)
  # `offload profile` looks for it here.
  install(FILES ${PROJECT_BINARY_DIR}/offload.jar DESTINATION share/java)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR}-cuda${CUDAToolkit_VERSION_MAJOR})
  # The source is the repository. CPack's own archive of it would hold the build folders.
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
