include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

byconst_room(bench byconst_library)
byconst_embed(templates.cpp templates.inc "templates/*.in")

# Programs for the project's own figures, built on request: `cmake --build build -t scoreboard`.
find_package(benchmark QUIET)
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  if(name MATCHES "_benchmark$" AND NOT benchmark_FOUND)
    continue()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE byconst_bench byconst_tables ${CMAKE_DL_LIBS}
                        $<TARGET_NAME_IF_EXISTS:benchmark::benchmark>)
  target_compile_definitions(${name} PRIVATE BYCONST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endforeach()
