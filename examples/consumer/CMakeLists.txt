# Uses an installed byconst, or with -DBYCONST_GIT=URL fetches it.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

set(CMAKE_CXX_STANDARD 23)

if(BYCONST_GIT)
  include(FetchContent)
  FetchContent_Declare(byconst GIT_REPOSITORY ${BYCONST_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(byconst)
else()
  find_package(byconst 0.1 REQUIRED COMPONENTS library)
endif()

add_executable(clock clock.cpp)
byconst_generate(TARGET clock MANIFEST time.toml FORMAT cpp)

if(TARGET byconst::byconst)
  add_executable(search search.cpp)
  target_link_libraries(search PRIVATE byconst::byconst)
endif()
