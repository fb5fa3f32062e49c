# Compiler settings, libraries and the one function that makes a folder a target.

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "byconst needs GCC 16 or Clang 22, and ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, in a new build folder.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${BYCONST_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

# byconst_room(NAME [LIBRARY...]) builds every source below this folder into byconst_NAME.
# Subfolders named `programs` are left out: they hold sources that have a main().
function(byconst_room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
  if(NOT sources)
    add_library(byconst_${name} INTERFACE)
    target_link_libraries(byconst_${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(byconst_${name} STATIC ${sources})
  target_link_libraries(byconst_${name} PUBLIC ${ARGN})
  if(name STREQUAL "core")
    target_precompile_headers(byconst_core PRIVATE
      <algorithm> <array> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string>
      <unordered_map> <vector> <boost/container/small_vector.hpp>
      <fmt/format.h>)
  else()
    target_precompile_headers(byconst_${name} REUSE_FROM byconst_core)
  endif()
endfunction()
