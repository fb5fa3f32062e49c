byconst_room(search byconst_machine TBB::tbb)

# Series are ranked in floating point, which must round the same way on every host.
target_compile_options(byconst_search PRIVATE -ffp-contract=off)
