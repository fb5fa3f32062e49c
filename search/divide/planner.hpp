// Branch and bound over the steps of steps.hpp, with every Division solved once.
#pragma once

#include <map>
#include <memory>

#include "search/divide/division.hpp"
#include "search/divide/series.hpp"
#include "search/estimator.hpp"

namespace byconst {

class Planner {
 public:
  explicit Planner(SearchContext& shared);

  // The best plan first, then those near enough to win once they have registers. Never empty.
  std::vector<Plan> plans(const Division& division);
  Plan best_plan(const Division& division);

  // Whether a multiplier is dear to load, and a later stage may well want the same.
  bool is_worth_keeping(const BigInt& factor) const;

  // A guess at the score of the best plan. It orders the search, and a third of it is taken as a
  // floor.
  Score guess(const Division& division) const;

  SearchContext& context;
  Estimator estimator;
  SeriesFinder series;

 private:
  // The plans found that score below `limit`, and within `slack` of the best.
  std::vector<Plan> search(const Division& division, Score limit, Score slack);
  void follow(Stage& stage, Score limit, Score slack);

  std::map<Division, std::unique_ptr<Stage>> stages_;
  Score unit_;
};

}  // namespace byconst
