#include "transport/mesh/control_plane.hpp"

#include <sys/socket.h>

#include <array>
#include <deque>

#include "tests/catch.hpp"
#include "transport/net/control_loop.hpp"

namespace swell {
namespace {

TEST_CASE("each message reaches each node once and in order, round a ring that closes late") {
  constexpr uint32_t nodes = 4;
  ControlLoop loop;
  std::deque<ControlPlane> ring;
  std::array<std::vector<uint32_t>, nodes> heard;
  size_t outstanding = 2 * (nodes - 1);
  uint32_t open = nodes;
  const auto close_all = [&] {
    for (ControlPlane& node : ring) {
      node.close([&] {
        if (--open == 0) loop.stop();
      });
    }
  };
  for (uint32_t node = 0; node < nodes; ++node) {
    const auto received = [&, node](Bytes message) {
      heard.at(node).push_back(ByteReader(message).get<uint32_t>());
      if (--outstanding == 0) loop.post(close_all);
    };
    const auto lost = [](uint32_t /*node*/, const std::string& reason) { FAIL(reason); };
    ring.emplace_back(loop, node, std::chrono::hours(1), ControlPlane::Handlers{received, lost});
  }

  ring[0].broadcast(bytes_of(uint32_t{7}));
  for (uint32_t node = 0; node < nodes; ++node) {
    auto [near, far] = connected_pair();
    ring[node].add_neighbour((node + 1) % nodes, std::move(near));
    ring[(node + 1) % nodes].add_neighbour(node, std::move(far));
  }
  ring[0].broadcast(bytes_of(uint32_t{8}));
  loop.run();

  CHECK(heard[0].empty());
  for (uint32_t node = 1; node < nodes; ++node)
    CHECK(heard.at(node) == std::vector<uint32_t>{7, 8});
}

}  // namespace
}  // namespace swell
