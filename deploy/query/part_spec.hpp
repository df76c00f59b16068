// A source, operator or sink as the query describes it, before it is joined to the others.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "deploy/query/setting.hpp"
#include "engine/node/node.hpp"
#include "operators/spread.hpp"
#include "sink/measure/measure_sink.hpp"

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
  bool is_custom = false;  // Its type is one that a program has added.
  bool timed = false;      // A source whose rows have times.
  // What it does for the part of the query whose name it has.
  enum class Role { itself, first_half, second_half, divider, merger, table } role = Role::itself;
};

struct PartSpec {
  Setting setting;
  PartFacts facts;
  decltype(Part::make) make = {};
  std::vector<Setting> inputs = {};       // Each names a stream.
  std::vector<std::string> outputs = {};  // The names of its streams.
  bool has_late_output = false;           // The last.

  // Makes what divides one of its inputs among so many copies of it. Null if it can have only one.
  MakeDivider divide = {};
  bool takes_any_rows = false;  // So it does not matter how they are divided.
  bool emits_in_time = false;  // And only on watermarks, so its copies' rows can be merged by time.
  bool needs_order = false;    // Which rows it gives depends on the order of those that it takes.
  bool order_is_needed = false;  // By something downstream, so its workers may not change that.
  // The two halves that can stand for it, if there are such. The first has its late rows.
  MakeOperator first_half = {};
  MakeOperator second_half = {};
  std::shared_ptr<const PartSpec> table = {};  // A source of its own, for a last input.
  ColumnTest is_read = {};                     // Of a source, unless all of its columns are.
};

PartSpec read_source(const Setting& source, const NodeOptions& options);
PartSpec read_table(const Setting& table);
PartSpec read_operator(const Setting& op);
// Lets an operator have several copies, if it has any such keys.
void divide_by_groups(PartSpec& spec, const std::vector<std::string>& group_by);

struct SinkContext {
  bool live = false;           // The query is.
  bool shared_stdout = false;  // Several sinks write to it.
};

PartSpec read_sink(const Setting& sink, const SinkContext& context);

// Refuses a name that a stream, a part or a node cannot have.
void check_name(const Setting& place, const std::string& name);

}  // namespace swell
