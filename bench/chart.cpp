#include "bench/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "emit/report.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_lanes = 50;
constexpr std::size_t max_label = 44;
constexpr int lane_height = 24;
constexpr int top = 56;
constexpr int plot_width = 520;
constexpr int notes_width = 230;
constexpr std::array outcome_colours = {"#1f6fb5", "#6b7280", "#c8371e"};

struct Lane {
  std::string label;
  std::span<const Comparison> rows;
};

std::vector<Lane> lanes_of(std::span<const Sweep> sweeps) {
  std::vector<Lane> lanes;
  if (sweeps.size() > 1) {
    for (const Sweep& sweep : sweeps) lanes.push_back({sweep.cpu->name, sweep.rows});
    return lanes;
  }
  const std::span<const Comparison> rows = sweeps.front().rows;
  const std::size_t step = rows.size() <= max_lanes ? 1 : (rows.size() + 19) / 20;
  for (std::size_t first = 0; first < rows.size(); first += step) {
    const auto some = rows.subspan(first, std::min(step, rows.size() - first));
    const Problem& problem = some.front().solution.problem;
    std::string label = step == 1
                            ? problem_text(problem)
                            : problem.spec.text + " to " + some.back().solution.problem.spec.text;
    if (label.size() > max_label) label.replace(max_label - 3, std::string::npos, "...");
    lanes.push_back({label, some});
  }
  return lanes;
}

// Runs over whole powers of two.
struct Axis {
  int left = 0;
  int least_power = 0;
  int most_power = 1;

  double x(double ratio) const {
    return left + plot_width * (std::log2(ratio) - least_power) / (most_power - least_power);
  }
};

Axis axis_for(const std::vector<Lane>& lanes) {
  Axis axis;
  for (const Lane& lane : lanes) {
    axis.left = std::max(axis.left, static_cast<int>(lane.label.size()) * 7 + 32);
    for (const Comparison& row : lane.rows) {
      axis.least_power = std::min<int>(axis.least_power, std::floor(std::log2(row.ratio)));
      axis.most_power = std::max<int>(axis.most_power, std::ceil(std::log2(row.ratio)));
    }
  }
  return axis;
}

std::string lane_svg(const Lane& lane, const Axis& axis, int y) {
  const Summary summary = summarize(lane.rows);
  const double end = axis.x(summary.geometric_mean);
  std::string svg = fmt::format(
      R"(<text x="{}" y="{}" text-anchor="end">{}</text>)"
      R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="16" fill="#bcd7ee"/>)"
      R"(<text x="{}" y="{}" text-anchor="end" font-weight="bold">{:.2f}x</text>)",
      axis.left - 12, y + 4, escape_markup(lane.label), std::min(end, axis.x(1)), y - 8,
      std::abs(end - axis.x(1)), axis.left + plot_width + 62, y + 4, summary.geometric_mean);
  const std::string counts =
      lane.rows.size() == 1
          ? std::string(outcome_name(lane.rows.front().outcome))
          : fmt::format("{} won, {} tied, {} lost", summary.wins, summary.ties, summary.losses);
  svg +=
      fmt::format(R"(<text x="{}" y="{}">{}</text>)", axis.left + plot_width + 72, y + 4, counts);

  std::set<std::pair<long, Outcome>> dots;
  for (const Comparison& row : lane.rows) dots.emplace(std::lround(axis.x(row.ratio)), row.outcome);
  for (const auto& [x, outcome] : dots) {
    svg += fmt::format(R"(<circle cx="{}" cy="{}" r="3" fill="{}" opacity=".75"/>)", x, y,
                       outcome_colours[static_cast<std::size_t>(outcome)]);
  }
  return svg + '\n';
}

}  // namespace

std::string ratio_chart(std::span<const Sweep> sweeps) {
  const std::vector<Lane> lanes = lanes_of(sweeps);
  const Axis axis = axis_for(lanes);
  const int bottom = top + lane_height * static_cast<int>(lanes.size());
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {0} {1}" width="{0}" )"
      R"(font-family="sans-serif" font-size="12" fill="#1f2937">)"
      R"(<rect width="100%" height="100%" fill="#fff"/>)"
      R"(<text x="12" y="20" font-size="13">The best compiler's {2} over byconst's (modelled). )"
      R"(Bars are geometric means; dots are problems.</text>)",
      axis.left + plot_width + notes_width, bottom + 12, goal_unit(sweeps.front().settings.goal));
  for (int power = axis.least_power; power <= axis.most_power; ++power) {
    svg += fmt::format(R"(<path d="M{0:.1f} {1}V{2}" stroke="{3}"/>)"
                       R"(<text x="{0:.1f}" y="{4}" text-anchor="middle">{5:.3g}x</text>)",
                       axis.x(std::exp2(power)), top - 4, bottom,
                       power == 0 ? "#6b7280" : "#e5e7eb", top - 10, std::exp2(power));
  }
  int y = top + lane_height / 2;
  for (const Lane& lane : lanes) svg += lane_svg(lane, axis, std::exchange(y, y + lane_height));
  return svg + "</svg>\n";
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_special = std::string_view("<>&\"'").contains(c);
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace byconst
