byconst_room(verify byconst_machine PkgConfig::Z3 TBB::tbb)
