// A query as the engine sees it: parts joined by streams, each part on one node.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/operator.hpp"
#include "engine/graph/sink.hpp"
#include "engine/graph/source.hpp"

namespace swell {

// Indexes into the vectors of a Graph.
using NodeId = uint32_t;
using PartId = uint32_t;
using StreamId = uint32_t;

// No row moves until every part has accepted its input's columns. But a source that learns its
// columns from live input must not hold the rest back, so it and all that it feeds wait behind a
// gate of their own. Every other part is behind gate 0, which must open first.
using GateId = uint32_t;

using MakeSource = std::function<std::unique_ptr<Source>()>;
using MakeOperator = std::function<std::unique_ptr<Operator>()>;
using MakeSink = std::function<std::unique_ptr<Sink>()>;

// How an operator's inputs bear on each other's time.
struct Clocks {
  // For each input, the first that has the same sources. Those are idle only together. If this is
  // empty, no two have.
  std::vector<Port> groups = {};
  // Nothing else ties the inputs together, so one that is far ahead can be left to wait.
  bool may_pause = false;
};

// How several workers may share an operator.
struct Sharing {
  bool stateless = false;  // It has one input, and any copy of it can take any batch.
  // If it can be split by key: makes what gives output `way * inputs + input` its share of each
  // input, and what brings together the copies' first outputs, and each of their others.
  std::function<std::unique_ptr<Operator>(size_t ways)> split = {};
  MakeOperator merge_first = {};
  MakeOperator merge_others = {};
};

struct Part {
  std::string name = {};
  std::string label = {};  // What its errors start with.
  std::variant<MakeSource, MakeOperator, MakeSink> make;
  NodeId node = 0;
  std::vector<StreamId> inputs = {};
  std::vector<StreamId> outputs = {};
  GateId gate = 0;
  Clocks clocks = {};
  std::optional<Port> late_output = {};
  ColumnTest is_read = {};  // Of a source, unless all of its columns are.
  Sharing sharing = {};
};

struct Stream {
  std::string name;
  PartId producer = 0;
};

// One stream, from the node that produces it to one node that reads it.
struct Link {
  StreamId stream = 0;
  NodeId from = 0;
  NodeId to = 0;

  auto operator<=>(const Link&) const = default;
};

struct Graph {
  std::vector<std::string> nodes;
  std::vector<Part> parts;  // Each comes after those that it reads.
  std::vector<Stream> streams;
  bool live = false;  // Being stopped is then the proper end of its input.

  // In the same order on every node.
  std::vector<Link> links() const;
  std::string label_of(const Link& link) const;
  size_t gates() const;
  bool is_read(StreamId stream) const;
};

}  // namespace swell
