// Builds graphs for the simulation from real operators, a source of numbered rows that a test
// feeds, and a sink that checks and remembers them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/graph.hpp"

namespace swell::sim {

// Rows are `n`, counting from `first`, and a nullable `text` that follows from it.
struct Feed {
  static constexpr size_t max_batch_rows = 12;

  int64_t first = 0;
  int64_t offered = 0;  // Rows that the source may give.
  bool closed = false;  // No more will be offered.
  std::optional<int64_t> bad_row = {};
  std::vector<Instant> due = {};  // If it is paced: when each row arrives.
  int64_t given = 0;
};

struct Collected {
  std::vector<int64_t> rows;
  std::vector<Instant> times;  // When each was written.
  size_t damaged = 0;
  bool opened = false;
  bool committed = false;
  bool refuses_columns = false;
};

class Scenario {
 public:
  // Every 50th row has `long_text` bytes of text, if that is not 0.
  Scenario(uint64_t seed, size_t nodes, size_t long_text = 0);

  StreamId source(NodeId node, Feed& feed, GateId gate = 0);
  StreamId filter(NodeId node, StreamId input, const std::string& where);
  // The rows that match, and the rest.
  std::pair<StreamId, StreamId> split(NodeId node, StreamId input, const std::string& where);
  StreamId merge(NodeId node, const std::vector<StreamId>& inputs);
  // With `helper`, it has a thread of its own, called "write".
  void sink(NodeId node, StreamId input, Collected& collected, bool helper = false);

  Graph graph;

 private:
  StreamId add(NodeId node, decltype(Part::make) make, std::vector<StreamId> inputs,
               size_t outputs);

  uint64_t seed_;
  size_t long_text_;
};

}  // namespace swell::sim
