// The `operators` section of a query.

#include <set>

#include "deploy/query/part_spec.hpp"
#include "engine/data/error.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/filter.hpp"
#include "operators/map.hpp"
#include "operators/route.hpp"
#include "operators/union.hpp"

namespace swell {
namespace {

std::vector<std::string> texts_of(const Setting& list) {
  std::vector<std::string> texts;
  for (const Setting& item : list.items()) texts.push_back(item.text());
  return texts;
}

void read_filter(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "where"});
  spec.make = MakeOperator([where = spec.setting["where"].text()] { return make_filter(where); });
}

void read_map(PartSpec& spec) {
  spec.setting.allow({"type", "node", "input", "select"});
  spec.make =
      MakeOperator([select = texts_of(spec.setting["select"])] { return make_map(select); });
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

}  // namespace

PartSpec read_operator(const Setting& op) {
  const std::string type =
      op["type"].choice({"filter", "route", "map", "union"},
                        {"aggregate", "top", "join", "lookup", "sort", "nearby", "shed"});
  PartSpec spec{.setting = op, .facts = {type}, .inputs = {op["input"]}, .outputs = {op.key()}};
  if (type == "filter") read_filter(spec);
  if (type == "route") read_route(spec);
  if (type == "map") read_map(spec);
  if (type == "union") read_union(spec);
  try {
    std::get<MakeOperator>(spec.make)();  // Finds a syntax error before any node starts.
  } catch (const QueryError& error) {
    throw UsageError(error.at(op.label()));
  }
  return spec;
}

}  // namespace swell
