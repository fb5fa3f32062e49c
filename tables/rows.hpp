// Where a table's rows come from: solve(), or for plain products on `adders` the atlas.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "machine/solution.hpp"
#include "search/multiply/atlas.hpp"
#include "tables/table.hpp"
#include "tables/values.hpp"

namespace byconst {

struct TableRow {
  Int128 c = 0;
  Program program;  // proved
  Cost cost;
  bool optimal = false;
  int lower_bound = 0;
  std::string program_class;  // that both are about
};

// The one figure that a table's goal ranks by.
int goal_cost(const TableHeading& heading, const Cost& cost);

// x * c, x / c or x % c, with nothing else around it.
enum class PlainSpec { product, quotient, remainder, other };
PlainSpec plain_spec(std::string spec);

// Throws the Error that a row would, if it can be found without searching.
void check_request(const TableRequest& request);

// Cuts the values of c into pieces worth a thread's while, and builds the atlases that they need.
class Pieces {
 public:
  struct Piece {
    Range values;
    const AdderAtlas* atlas = nullptr;  // of their magnitudes, if they have one
  };

  explicit Pieces(const TableRequest& request);

  // Calls `work` for each piece on any thread, and what it returns in order. Shows progress.
  void for_each(const std::function<Delivery(const Piece&)>& work);

 private:
  Piece next();

  const TableRequest* request_;
  ValueCursor cursor_;
  bool uses_atlas_;
  std::map<int, AdderAtlas> atlases_;
};

// Nothing if the row costs more than the request keeps.
std::optional<TableRow> make_row(const TableRequest& request, const Cpu& cpu,
                                 const AdderAtlas* atlas, Int128 c);

}  // namespace byconst
