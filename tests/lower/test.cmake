target_link_libraries(${test} PRIVATE byconst_search)
