cmake_minimum_required(VERSION 4.4)
project(byconst VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Proved instruction sequences for multiplying and dividing by constants")

include(cmake/generate.cmake)

# Inside another project, whose compiler may be for a chip that cannot run the program.
if(NOT PROJECT_IS_TOP_LEVEL AND (BYCONST_PROGRAM OR CMAKE_CROSSCOMPILING))
  include(cmake/host_program.cmake)
  return()
endif()

enable_language(CXX)

option(BYCONST_TESTS "Build the tests" OFF)
option(BYCONST_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  # A project in a debug build still wants a fast search, and only the targets that it uses.
  add_compile_options(-O2)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

include(cmake/rooms.cmake)

# Each folder may use only those named before it; tests/core/layers_test.cpp guards the arrows.
foreach(room core system machine search verify read emit solve library tables bench cli)
  add_subdirectory(${room})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(BYCONST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
