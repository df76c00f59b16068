#include "tests/operators/planned.hpp"

#include <nlohmann/json.hpp>

#include "plan/registry/registry.hpp"

namespace swell {

namespace {

std::unique_ptr<Planned> planned(const Json& keys) {
  const Setting op(Document::of("query.json", keys));
  return std::make_unique<Planned>(registry().operators.of(op).read(op));
}

}  // namespace

std::vector<Schema> Planned::bind(std::span<const Schema> inputs) {
  const Binding binding = logical_->bind(inputs);
  if (!binding.use->refusals.empty()) throw QueryError(binding.use->refusals[0].error);
  operator_ = binding.make({{inputs.begin(), inputs.end()}, binding.outputs});
  return binding.outputs;
}

std::unique_ptr<Planned> filter_of(const std::string& where) {
  return planned({{"type", "filter"}, {"where", where}});
}

std::unique_ptr<Planned> map_of(const std::vector<std::string>& select) {
  return planned({{"type", "map"}, {"select", select}});
}

std::unique_ptr<Planned> route_of(const std::vector<std::pair<std::string, std::string>>& routes) {
  Json op = {{"type", "route"}};
  for (const auto& [name, where] : routes)
    op["routes"].push_back({{"name", name}, {"where", where}});
  return planned(op);
}

std::unique_ptr<Planned> union_of(const std::vector<std::string>& inputs) {
  return planned({{"type", "union"}, {"inputs", inputs}});
}

}  // namespace swell
