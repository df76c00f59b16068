// A source, operator or sink as the query describes it, before it is joined to the others.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "deploy/query/setting.hpp"
#include "engine/node/node.hpp"
#include "sink/measure_sink.hpp"

namespace swell {

// What is known of a part beyond what the engine needs.
struct PartFacts {
  std::string type;
  bool is_sink = false;
  bool live = false;            // A source with no end of its own.
  bool learns_columns = false;  // From live input, so they cannot be known beforehand.
  std::vector<std::filesystem::path> files = {};  // That it reads, or writes.
  std::shared_ptr<Measurement> measurement = {};
  bool writes_csv = false;
};

struct PartSpec {
  Setting setting;
  PartFacts facts;
  decltype(Part::make) make = {};
  std::vector<Setting> inputs = {};       // Each names a stream.
  std::vector<std::string> outputs = {};  // The names of its streams.
};

PartSpec read_source(const Setting& source, const NodeOptions& options);
PartSpec read_operator(const Setting& op);

struct SinkContext {
  bool live = false;           // The query is.
  bool shared_stdout = false;  // Several sinks write to it.
};

PartSpec read_sink(const Setting& sink, const SinkContext& context);

// Refuses a name that a stream, a part or a node cannot have.
void check_name(const Setting& place, const std::string& name);

}  // namespace swell
