#include "deploy/launch/connections.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("control connections follow the links, and join what they leave apart") {
  Graph graph;
  graph.nodes = {"alone", "from", "to"};
  graph.parts.resize(2);
  graph.parts[0].node = 2;
  graph.parts[1].node = 1;
  graph.parts[1].inputs = {0};
  graph.streams = {{"stream", 0}};
  CHECK(connections_of(graph, 0) == std::vector<ConnectionId>{{0, 1, ConnectionId::control}});
  CHECK(connections_of(graph, 2) ==
        std::vector<ConnectionId>{{1, 2, ConnectionId::control}, {2, 1, 0}});
}

}  // namespace
}  // namespace swell
