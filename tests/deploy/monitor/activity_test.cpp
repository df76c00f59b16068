#include "deploy/monitor/activity.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

// A chain of nodes a, b and c, with so busy a thread and so stalled a link each.
std::string bottleneck(std::array<double, 3> busy, std::array<double, 2> stalls) {
  Activity activity{.nodes = {{.name = "a", .busy = busy[0]},
                              {.name = "b", .busy = busy[1]},
                              {.name = "c", .busy = busy[2]}},
                    .links = {{.from = "a", .to = "b", .credit_stall = stalls[0]},
                              {.from = "b", .to = "c", .write_stall = stalls[1]}}};
  mark_bottleneck(activity);
  std::string marked;
  for (const NodeActivity& node : activity.nodes) marked += node.is_bottleneck ? node.name : "";
  for (const LinkActivity& link : activity.links)
    marked += link.is_bottleneck ? link.from + "->" + link.to : "";
  return marked;
}

TEST_CASE("the bottleneck is where the stalls end") {
  CHECK(bottleneck({0.1, 0.2, 0.1}, {0, 0.1}).empty());
  CHECK(bottleneck({0.95, 0.2, 0.1}, {0, 0}) == "a");
  CHECK(bottleneck({0.1, 1, 0.1}, {0.9, 0}) == "b");
  CHECK(bottleneck({0.1, 0.9, 0.7}, {0.9, 0.6}) == "c");
  CHECK(bottleneck({0.1, 0.1, 0.1}, {0.9, 0.9}) == "b->c");
}

TEST_CASE("a lent frame stalls the link that it first came by") {
  Activity activity{.nodes = {{.name = "a"}, {.name = "b", .busy = 0.6}, {.name = "c", .busy = 1}},
                    .links = {{.from = "a", .to = "b", .transport = "shm", .credit_stall = 0.9},
                              {.from = "b", .to = "c", .transport = "shm"}}};
  mark_bottleneck(activity);
  CHECK(activity.nodes[2].is_bottleneck);
  CHECK(activity.links[1].is_held);
}

}  // namespace
}  // namespace swell
