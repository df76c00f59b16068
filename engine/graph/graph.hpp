// A query as the engine sees it: parts joined by streams, each part on one node.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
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

// No row passes a part until its gate opens, which is when every node has bound the parts behind
// that gate. A source that learns its columns from live input must not hold the other sources
// back, so it and all that it feeds have a gate of their own. Every other part is behind gate 0,
// which opens first.
using GateId = uint32_t;

using MakeSource = std::function<std::unique_ptr<Source>()>;
using MakeOperator = std::function<std::unique_ptr<Operator>()>;
using MakeSink = std::function<std::unique_ptr<Sink>()>;

// How the watermarks of an operator's inputs bear on each other.
struct WatermarkAlignment {
  // For each input, the first input that has the same sources. Such inputs are idle only together.
  // Empty if no two inputs have the same sources.
  std::vector<Port> groups = {};
  // An input that is far ahead in time may be left to wait, with no risk of deadlock.
  bool may_pause = false;
};

struct Resumption;

struct Part {
  std::string name = {};
  std::string label = {};  // What the part's errors start with.
  // For a source or an operator, the function is empty until the part is bound.
  std::variant<MakeSource, MakeOperator, MakeSink> make;
  NodeId node = 0;
  std::vector<StreamId> inputs = {};
  std::vector<StreamId> outputs = {};
  GateId gate = 0;

  bool blocks = false;          // A source or sink that may wait, and so gets a thread of its own.
  bool stateless = false;       // An operator of one input, of which any copy can take any batch.
  bool is_final_limit = false;  // The sources stop once every such part has ended.
  bool outlasts_stop = false;   // A source of a table, which only a failure cuts short.
  std::optional<size_t> worker = {};  // The worker that owns the operator's keys.
  WatermarkAlignment alignment = {};
  // The column of each input's signs, for the inputs whose bad rows are only doubted.
  std::map<Port, size_t> signs = {};
  std::optional<Port> table_input = {};  // This input is read to its end before any other.
  std::optional<Port> late_output = {};
  // An operator's output of bad rows. Its first column is the error.
  std::optional<Port> errors_output = {};
  std::vector<Port> rejecting_outputs = {};  // The outputs of late rows and of bad rows.

  // Only with checkpoints:
  // What feeds a lookup's table starts afresh in each run. These are the inputs from such parts
  // whose rows this one has had in an earlier run, and so drops.
  std::set<Port> repeated_inputs = {};
  std::shared_ptr<const Resumption> resumption = {};  // If it is saved.
};

struct Stream {
  std::string name;
  PartId producer = 0;
  Schema schema = {};  // Empty until the producer is bound.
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
  std::vector<Part> parts;  // Each comes after the parts that it reads.
  std::vector<Stream> streams;
  bool holds_changes = false;  // Some operator is a ChangeHolder.
  bool live = false;           // Being stopped is then the proper end of the input.

  // In the same order on every node.
  std::vector<Link> links() const;
  std::string label_of(const Link& link) const;
};

}  // namespace swell
