#include "search/multiply/shapes.hpp"

#include <algorithm>
#include <mutex>

namespace byconst {
namespace {

// A node's sources: the lead, then the others in rising order.
using Sources = boost::container::small_vector<std::uint8_t, most_shape_adders + 1>;

class ShapeLister {
 public:
  std::vector<Shape> list(int adders) {
    add_node(adders);
    return std::move(shapes_);
  }

 private:
  void add_node(int adders_left) {
    // Each adder to come reads two values at most, and every node so far must be read twice.
    int reads_missing = 0;
    const std::size_t inner = nodes_.size() - (adders_left == 0 && !nodes_.empty() ? 1 : 0);
    for (std::size_t node = 1; node <= inner; ++node)
      reads_missing += std::max(0, 2 - reads_[node]);
    if (reads_missing > 2 * adders_left) return;
    if (adders_left == 0) {
      shapes_.push_back(shape());
      return;
    }
    for (std::size_t lead = 0; lead <= nodes_.size(); ++lead) {
      ++reads_[lead];
      add_edge({static_cast<std::uint8_t>(lead)}, adders_left);
      --reads_[lead];
    }
  }

  void add_edge(Sources sources, int adders_left) {
    const std::size_t first = sources.size() > 1 ? sources.back() : 0;
    sources.push_back(0);
    for (std::size_t source = first; source <= nodes_.size(); ++source) {
      sources.back() = static_cast<std::uint8_t>(source);
      ++reads_[source];
      if (is_in_order(sources)) {
        nodes_.push_back(sources);
        add_node(adders_left - 1);
        nodes_.pop_back();
      }
      if (adders_left > 1) add_edge(sources, adders_left - 1);
      --reads_[source];
    }
  }

  // Two neighbours that could change places are listed in one order only.
  bool is_in_order(const Sources& sources) const {
    return nodes_.empty() || std::ranges::contains(sources, nodes_.size()) ||
           nodes_.back() <= sources;
  }

  Shape shape() const {
    Shape shape;
    shape.nodes = static_cast<int>(nodes_.size());
    for (auto node = static_cast<std::uint8_t>(nodes_.size()); node > 0; --node) {
      const Sources& sources = nodes_[node - 1];
      shape.lead[node] = sources.front();
      for (std::size_t i = 1; i < sources.size(); ++i) {
        shape.edges[shape.adders++] = {sources[i], node};
      }
    }
    return shape;
  }

  std::vector<Sources> nodes_;
  std::array<int, most_shape_adders + 1> reads_{};
  std::vector<Shape> shapes_;
};

}  // namespace

std::span<const Shape> shapes_of(int adders) {
  static std::array<std::once_flag, most_shape_adders + 1> listed;
  static std::array<std::vector<Shape>, most_shape_adders + 1> shapes;
  std::call_once(listed.at(adders), [&] { shapes[adders] = ShapeLister().list(adders); });
  return shapes[adders];
}

AdderGraph make_graph(const Shape& shape, const EdgeWeights& weights, int shift, int sign) {
  AdderGraph graph;
  for (int node = 1; node <= shape.nodes; ++node) graph.add({{shape.lead[node], 0, 1}});
  for (int i = 0; i < shape.adders; ++i) {
    const Shape::Edge& edge = shape.edges[i];
    graph.sums[edge.node - 1].push_back({edge.source, weights[i].shift, weights[i].sign});
  }
  graph.output = {shape.nodes, shift, sign};
  return graph;
}

}  // namespace byconst
