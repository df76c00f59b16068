#include "engine/graph/graph.hpp"

#include <algorithm>
#include <set>

namespace swell {

std::vector<Link> Graph::links() const {
  std::set<Link> links;
  for (const Part& part : parts) {
    for (const StreamId input : part.inputs) {
      const NodeId from = parts[streams[input].producer].node;
      if (from != part.node) links.insert({input, from, part.node});
    }
  }
  return {links.begin(), links.end()};
}

std::string Graph::label_of(const Link& link) const {
  return "the link from node '" + nodes[link.from] + "' to node '" + nodes[link.to] + "'";
}

}  // namespace swell
