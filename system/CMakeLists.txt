byconst_room(system byconst_core)
