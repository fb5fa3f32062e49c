# libFuzzer programs for the parsers, under AddressSanitizer and UndefinedBehaviorSanitizer.
# A project of its own, since everything that it links is built with those. See `run`.
cmake_minimum_required(VERSION 4.4)
project(byconst_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
add_subdirectory(../.. byconst EXCLUDE_FROM_ALL)

function(add_fuzzer name room)
  add_executable(${name}_fuzzer programs/${name}_fuzzer.cpp)
  target_include_directories(${name}_fuzzer PRIVATE ../..)
  target_link_libraries(${name}_fuzzer PRIVATE byconst_${room} -fsanitize=fuzzer)
endfunction()

add_fuzzer(spec core)
add_fuzzer(cpu machine)
add_fuzzer(assembly read)
add_fuzzer(manifest emit)
