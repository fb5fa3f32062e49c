include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

# The folders of sets/. Where a file could be of several sets, the earlier is tried first.
set(sets x86 arm aarch64 riscv adders)

byconst_room(machine byconst_system)
target_link_libraries(byconst_machine PRIVATE tomlplusplus::tomlplusplus)
byconst_embed(cpu_file.cpp cpu_files.inc "cpus/*.toml")

# GCC sees overruns in Boost's small_vector on paths that cannot run.
target_compile_options(byconst_machine PUBLIC
  $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overread -Wno-stringop-overflow>)

list(TRANSFORM sets REPLACE "(.+)" "BYCONST_SET(\\1)")
list(JOIN sets "\n" sets)
file(CONFIGURE OUTPUT sets.inc CONTENT "@sets@\n" @ONLY)
set_property(SOURCE family.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
