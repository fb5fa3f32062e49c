cmake_minimum_required(VERSION 4.4)
project(adc C)

set(CMAKE_C_STANDARD 23)

find_package(byconst REQUIRED)

foreach(version before after)
  add_executable(${version} main.c ${version}.c)
  target_compile_options(${version} PRIVATE -O2 -DNDEBUG -Wall -Wextra)
  target_link_options(${version} PRIVATE -nostdlib -T ${PROJECT_SOURCE_DIR}/flash.ld)
  target_link_libraries(${version} PRIVATE gcc)
endforeach()

byconst_generate(TARGET after MANIFEST helpers.toml)
