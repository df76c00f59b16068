// The `operators` section of a query.

#include <set>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "deploy/query/custom_parts.hpp"
#include "deploy/query/part_spec.hpp"
#include "deploy/query/times.hpp"
#include "operators/aggregate.hpp"
#include "operators/filter.hpp"
#include "operators/join.hpp"
#include "operators/lookup.hpp"
#include "operators/map.hpp"
#include "operators/nearby.hpp"
#include "operators/route.hpp"
#include "operators/shed.hpp"
#include "operators/sort.hpp"
#include "operators/spread.hpp"
#include "operators/top.hpp"
#include "operators/union.hpp"

namespace swell {
namespace {

std::vector<std::string> texts_of(const Setting& list) {
  std::vector<std::string> texts;
  for (const Setting& item : list.items()) texts.push_back(item.text());
  return texts;
}

std::vector<std::string> one_or_more(const Setting& names) {
  return names.is_list() ? texts_of(names) : std::vector{names.text()};
}

void add_late_output(PartSpec& spec) {
  spec.has_late_output = true;
  spec.outputs.push_back(spec.setting.key() + ".late");
}

void take_two_sides(PartSpec& spec, const std::string& on) {
  spec.inputs = {spec.setting["left"], spec.setting["right"]};
  add_late_output(spec);
  if (has_join_key(on))
    spec.divide = [on](Port side, Ways ways) { return make_join_divider(on, side, ways); };
}

// Its windows, or else the ties of `first` and `last`, may go by the order of arrival.
void note_order(PartSpec& spec, const Window& window = {}) {
  const bool counts = window.kind == Window::Kind::count;
  static const RE2 by_arrival(R"((?i)\b(first|last)\b)");
  spec.needs_order =
      counts || std::ranges::any_of(spec.setting["select"].texts(), [](const std::string& item) {
        return RE2::PartialMatch(item, by_arrival);
      });
  spec.emits_in_time = true;
  // Those leave as their last rows come, which no merger could tell.
  spec.order_is_needed = counts;
}

bool is_left_join(const Setting& op) {
  return op["kind"] && op["kind"].choice({"inner", "left"}) == "left";
}

void read_filter(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "where"});
  spec.make = MakeOperator([where = spec.setting["where"].text()] { return make_filter(where); });
}

void read_map(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "select"});
  spec.make =
      MakeOperator([select = one_or_more(spec.setting["select"])] { return make_map(select); });
}

void read_route(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "routes"});
  const std::string prefix = spec.setting.key() + ".";
  std::vector<Route> routes;
  std::set<std::string> taken{"else"};
  spec.outputs.clear();
  for (const Setting& route : spec.setting["routes"].items()) {
    route.allow({"name", "where"});
    const std::string name = route["name"].text();
    check_name(route["name"], name);
    if (!taken.insert(name).second) {
      route["name"].refuse("there is already a stream " + quote(prefix + name));
    }
    routes.push_back({name, route["where"].text()});
    spec.outputs.push_back(prefix + name);
  }
  spec.outputs.push_back(prefix + "else");
  spec.make = MakeOperator([routes] { return make_route(routes); });
}

void read_union(PartSpec& spec) {
  spec.setting.allow({"type", "node", "inputs"});
  spec.inputs = spec.setting["inputs"].items();
  spec.make =
      MakeOperator([names = texts_of(spec.setting["inputs"])] { return make_union(names); });
}

void read_aggregate(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "input", "window", "group_by", "select"});
  const AggregateOptions options{read_window(op["window"]), op["group_by"].texts(),
                                 op["select"].texts()};
  spec.make = MakeOperator([options] { return make_aggregate(options); });
  add_late_output(spec);
  divide_by_groups(spec, options.group_by);
  note_order(spec, options.window);
  if (!options.can_be_halved()) return;
  spec.first_half = [options] { return make_aggregate(options, Half::first); };
  spec.second_half = [options] { return make_aggregate(options, Half::second); };
}

void read_top(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "input", "by", "limit", "group_by", "window"});
  const TopOptions options{one_or_more(op["by"]), op["limit"].integer(1, UINT32_MAX),
                           op["group_by"].texts(), read_window(op["window"])};
  spec.make = MakeOperator([options] { return make_top(options); });
  add_late_output(spec);
  divide_by_groups(spec, options.group_by);
  note_order(spec, options.window);
}

void read_join(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "left", "right", "on", "within", "kind", "select"});
  const JoinOptions options{op["on"].text(), op["within"].duration(), is_left_join(op),
                            op["select"] ? one_or_more(op["select"]) : std::vector<std::string>()};
  spec.make = MakeOperator([options] { return make_join(options); });
  take_two_sides(spec, options.on);
}

void read_lookup(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "input", "table", "on", "kind", "select"});
  const LookupOptions options{
      op["on"].text(), is_left_join(op),
      op["select"] ? one_or_more(op["select"]) : std::vector<std::string>()};
  spec.make = MakeOperator([options] { return make_lookup(options); });
  spec.table = std::make_shared<PartSpec>(read_table(op["table"]));
}

void read_nearby(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "left", "right", "on", "within", "select"});
  NearbyOptions options{op["within"].duration(), one_or_more(op["select"])};
  if (op["on"]) options.on = op["on"].text();
  spec.make = MakeOperator([options] { return make_nearby(options); });
  note_order(spec);
  take_two_sides(spec, options.on);
}

void read_sort(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "input", "by", "slack"});
  SortOptions options;
  if (op["by"] || op["slack"])
    options = {one_or_more(op["by"]), op["slack"].integer(0, UINT32_MAX / 2)};
  spec.make = MakeOperator([options] { return make_sort(options); });
  spec.needs_order = static_cast<bool>(op["slack"]);
  add_late_output(spec);
}

void read_shed(PartSpec& spec) {
  const Setting& op = spec.setting;
  op.allow({"type", "node", "input", "fraction", "seed"});
  spec.make = MakeOperator([fraction = op["fraction"].number(0, 1),
                            seed = op["seed"] ? op["seed"].integer(0, UINT64_MAX) : 0] {
    return make_shed(fraction, seed);
  });
  spec.needs_order = true;
}

struct Kind {
  const char* type;
  void (*read)(PartSpec&);
  bool takes_any_rows = false;
};

constexpr auto kinds = std::to_array<Kind>({
    {"filter", read_filter, true},
    {"route", read_route, true},
    {"map", read_map, true},
    {"union", read_union, true},
    {"aggregate", read_aggregate},
    {"top", read_top},
    {"join", read_join},
    {"lookup", read_lookup, true},
    {"sort", read_sort},
    {"nearby", read_nearby},
    {"shed", read_shed},
});

}  // namespace

void divide_by_groups(PartSpec& spec, const std::vector<std::string>& group_by) {
  if (group_by.empty()) return;
  spec.divide = [group_by](Port, Ways ways) { return make_group_divider(group_by, ways); };
}

PartSpec read_operator(const Setting& op) try {
  Setting::Names types;
  for (const Kind& kind : kinds) types.emplace_back(kind.type);
  PartSpec spec{.setting = op, .facts = {}, .inputs = {op["input"]}, .outputs = {op.key()}};
  if (const auto type = read_type(Section::operators, types, spec)) {
    const Kind& kind = *std::ranges::find(kinds, *type, &Kind::type);
    spec.takes_any_rows = kind.takes_any_rows;
    kind.read(spec);
  }
  if (spec.takes_any_rows) spec.divide = [](Port, Ways ways) { return make_dealer(ways.count); };
  std::get<MakeOperator>(spec.make)();  // Finds a syntax error before any node starts.
  return spec;
} catch (const QueryError& error) {
  throw UsageError(error.at(op.label()));
}

}  // namespace swell
