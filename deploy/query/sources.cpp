// The `sources` section of a query.

#include "data/error.hpp"
#include "deploy/query/custom_parts.hpp"
#include "deploy/query/part_spec.hpp"
#include "deploy/query/text_keys.hpp"
#include "deploy/query/times.hpp"
#include "loadgen/generator.hpp"
#include "loadgen/nexmark.hpp"
#include "source/file/file_source.hpp"
#include "source/file/glob.hpp"
#include "source/socket_source.hpp"
#include "source/stdin_source.hpp"

namespace swell {
namespace {

constexpr double min_rate = 1e-6;
constexpr double max_rate = 1e12;

ReadOptions read_text(PartSpec& spec, const NodeOptions& node, Setting::Names keys,
                      bool skips = false) {
  const Setting& source = spec.setting;
  const bool is_table = spec.facts.role == PartFacts::Role::table;
  keys.emplace_back("type");
  std::ranges::copy(text_keys(), std::back_inserter(keys));
  if (!is_table) keys.insert(keys.end(), {"node", "time"});
  source.allow(keys);

  ReadOptions options = read_text_keys(source);
  options.batch_rows = node.batch_rows;
  options.is_table = is_table;
  options.may_reject = static_cast<bool>(source["time"]);
  if (const auto on_error = source["on_error"]) skips = on_error.choice({"fail", "skip"}) == "skip";
  options.skip_bad_rows = skips;
  if (skips) spec.outputs.push_back(source.key() + ".errors");
  spec.facts.learns_columns = spec.facts.live && options.infer;
  return options;
}

void read_file(PartSpec& spec, const NodeOptions& node) {
  const bool follow = spec.facts.live = spec.setting["follow"] && spec.setting["follow"].boolean();
  const ReadOptions options = read_text(spec, node, {"path", "follow"}, follow);
  const std::filesystem::path path = spec.setting["path"].file();
  spec.facts.files = {path};
  try {
    if (is_glob(path))
      std::ranges::copy(files_matching(path), std::back_inserter(spec.facts.files));
  } catch (const QueryError& error) {
    throw UsageError(error.at(spec.setting.label()));
  }
  spec.make = MakeSource([=] {
    return follow ? make_following_source(path, options) : make_file_source(path, options);
  });
}

void read_stdin(PartSpec& spec, const NodeOptions& node) {
  spec.facts.live = true;
  const ReadOptions options = read_text(spec, node, {});
  spec.facts.files = {"/dev/stdin"};
  spec.make = MakeSource([=] { return make_stdin_source(options); });
}

void read_socket(PartSpec& spec, const NodeOptions& node) {
  spec.facts.live = true;
  const ReadOptions options = read_text(spec, node, {"listen"}, true);
  spec.make = MakeSource([options, address = spec.setting["listen"].address()] {
    return make_socket_source(address, options);
  });
}

std::optional<double> read_rate(const Setting& rate) {
  if (!rate) return std::nullopt;
  return rate.number(0, max_rate) == 0 ? 0 : rate.number(min_rate, max_rate);
}

std::vector<RateStep> read_steps(const Setting& rate) {
  if (!rate.is_list()) return {{read_rate(rate)}};
  std::vector<RateStep> steps;
  const std::vector<Setting> items = rate.items();
  for (const Setting& item : items) {
    item.allow({"rate", "for"});
    steps.push_back({read_rate(item["rate"])});
    // Only the last may go on for ever.
    if (item["for"] || steps.size() < items.size()) steps.back().length = item["for"].duration();
  }
  return steps;
}

void read_generate(PartSpec& spec, const NodeOptions& node) {
  const Setting& source = spec.setting;
  source.allow({"type", "node", "tuples", "duration", "rate", "tuple_bytes", "time"});
  GeneratorOptions options;
  if (const auto tuples = source["tuples"]) options.tuples = tuples.integer(0, INT64_MAX);
  if (const auto duration = source["duration"]) options.duration = duration.duration();
  options.steps = read_steps(source["rate"]);
  const RateStep& last = options.steps.back();
  if (last.rate == 0 && !last.length && options.tuples > 0 && !options.duration) {
    source["rate"].refuse("at a rate of 0 the tuples would never come; give a duration");
  }
  if (const auto bytes = source["tuple_bytes"]) {
    options.tuple_bytes = bytes.size(min_tuple_bytes, max_row_bytes);
  }
  options.batch_rows = node.batch_rows;
  options.batch_bytes = body_capacity(node.link.frame_bytes);
  options.clock = WallClock::of_system();
  spec.facts.live = !options.tuples && !options.duration && !last.length;
  spec.make = MakeSource([=] { return make_generator(options); });
}

void read_nexmark(PartSpec& spec) {
  using Stream = NexmarkOptions::Stream;
  const Setting& source = spec.setting;
  source.allow({"type", "node", "stream", "events", "rate", "seed", "time"});
  const std::string stream = source["stream"].choice({"person", "auction", "bid"});
  NexmarkOptions options{stream == "person"    ? Stream::person
                         : stream == "auction" ? Stream::auction
                                               : Stream::bid};
  // More would take their times past the last that a timestamp holds.
  if (const auto events = source["events"]) options.events = events.integer(0, 70'000'000'000'000);
  if (const auto rate = source["rate"]) options.rate = rate.number(min_rate, max_rate);
  if (const auto seed = source["seed"]) options.seed = seed.integer(0, UINT64_MAX);
  spec.facts.live = !options.events;
  spec.make = MakeSource([=] { return make_nexmark(options); });
}

}  // namespace

PartSpec read_table(const Setting& table) {
  if (table["type"]) table["type"].choice({"file"});
  if (table["follow"])
    table["follow"].refuse(
        "a table is read once; to follow a file, make it a source and use a join");
  PartSpec spec{.setting = table,
                .facts = {.type = "file", .role = PartFacts::Role::table},
                .outputs = {table.key()}};
  read_file(spec, {});
  return spec;
}

PartSpec read_source(const Setting& source, const NodeOptions& options) {
  PartSpec spec{.setting = source, .facts = {}, .outputs = {source.key()}};
  const auto type =
      read_type(Section::sources, {"file", "stdin", "socket", "generate", "nexmark"}, spec);
  if (type == "file") read_file(spec, options);
  if (type == "stdin") read_stdin(spec, options);
  if (type == "socket") read_socket(spec, options);
  if (type == "generate") read_generate(spec, options);
  if (type == "nexmark") read_nexmark(spec);
  if (source["time"] || type == "nexmark") add_times(spec);
  return spec;
}

}  // namespace swell
