byconst_room(search byconst_target TBB::tbb)

# GCC sees overruns in Boost's small_vector on paths that cannot run.
target_compile_options(byconst_search PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-stringop-overread -Wno-stringop-overflow>)

# Series are ranked in floating point, which must round the same way on every host.
target_compile_options(byconst_search PRIVATE -ffp-contract=off)
