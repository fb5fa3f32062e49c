byconst_room(test_support byconst_read)

add_library(byconst_test_main STATIC programs/main.cpp)
target_link_libraries(byconst_test_main PUBLIC Catch2::Catch2 byconst_system)
target_precompile_headers(byconst_test_main PRIVATE
  <filesystem> <functional> <map> <optional> <random> <span>
  <boost/container/small_vector.hpp> <fmt/format.h>)
