byconst_room(emit byconst_machine nlohmann_json::nlohmann_json)
target_link_libraries(byconst_emit PRIVATE tomlplusplus::tomlplusplus)
