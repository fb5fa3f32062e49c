# `cmake --install` and `cpack`: the program, the library, the manual and the CMake package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# One archive of every room that the public header reaches. `scripts/setup` builds it too.
add_library(byconst_archive STATIC)
foreach(room core system machine search verify read emit solve library)
  target_sources(byconst_archive PRIVATE $<FILTER:$<TARGET_OBJECTS:byconst_${room}>,EXCLUDE,cmake_pch>)
endforeach()
set_target_properties(byconst_archive PROPERTIES OUTPUT_NAME byconst LINKER_LANGUAGE CXX)
add_dependencies(byconst byconst_archive)

install(TARGETS byconst byconst_archive)
install(DIRECTORY library/include/ TYPE INCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
install(FILES README.md TYPE DOC OPTIONAL)

# Under share/, and for any architecture, so that cross builds find the package too.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/byconst)
configure_package_config_file(cmake/byconst-config.cmake.in byconst-config.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(byconst-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/generate.cmake ${PROJECT_BINARY_DIR}/byconst-config.cmake
              ${PROJECT_BINARY_DIR}/byconst-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The byconst project")
set(CPACK_STRIP_FILES TRUE)
set(CPACK_SOURCE_IGNORE_FILES "/build[^/]*/" "/\\\\.git/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS TRUE)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, lld, llvm, libnewlib-dev, libfmt-dev, libtbb-dev, libtomlplusplus-dev, libz3-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libbenchmark-dev, libdivide-dev, qemu-user")
include(CPack)
