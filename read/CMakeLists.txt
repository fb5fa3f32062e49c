byconst_room(read byconst_verify)
