#include "deploy/query/ordering.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "data/suggestion.hpp"

namespace swell {
namespace {

using Producers = std::map<std::string, size_t>;

Producers find_producers(const std::vector<PartSpec>& specs) {
  Producers producers;
  std::set<std::string> names;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (!specs[i].outputs.empty() && !names.insert(specs[i].setting.key()).second) {
      specs[i].setting.refuse("a source has the same name");
    }
    for (const std::string& stream : specs[i].outputs) producers[stream] = i;
  }
  return producers;
}

size_t producer_of(const Setting& input, const Producers& producers) {
  const std::string name = input.text();
  if (const auto found = producers.find(name); found != producers.end()) return found->second;
  if (name.ends_with(".errors") && producers.contains(name.substr(0, name.rfind('.')))) {
    input.refuse("there is no stream " + quote(name) +
                 R"(; only a text source with "on_error": "skip" has one)");
  }
  if (name.ends_with(".late") && producers.contains(name.substr(0, name.rfind('.')))) {
    input.refuse("there is no stream " + quote(name) +
                 "; only a source with `time`, and an operator that goes by time, has one");
  }
  std::vector<std::string> streams;
  for (const auto& [stream, producer] : producers) streams.push_back(stream);
  input.refuse("there is no stream " + quote(name) + "; " + suggest(name, streams));
}

}  // namespace

std::vector<PartSpec*> in_flow_order(std::vector<PartSpec>& specs) {
  const Producers producers = find_producers(specs);
  std::vector<std::vector<size_t>> readers(specs.size());
  std::vector<size_t> unplaced_inputs(specs.size());
  std::set<size_t> ready;
  for (size_t i = 0; i < specs.size(); ++i) {
    for (const Setting& input : specs[i].inputs)
      readers[producer_of(input, producers)].push_back(i);
    unplaced_inputs[i] = specs[i].inputs.size();
    if (specs[i].inputs.empty()) ready.insert(i);
  }

  std::vector<PartSpec*> order;
  while (!ready.empty()) {
    const size_t next = ready.extract(ready.begin()).value();
    order.push_back(&specs[next]);
    for (const size_t reader : readers[next]) {
      if (--unplaced_inputs[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() == specs.size()) return order;

  // Going upstream through parts that were never placed must come round to one of them again.
  const auto is_stuck = [](size_t inputs) { return inputs > 0; };
  auto part = static_cast<size_t>(std::ranges::find_if(unplaced_inputs, is_stuck) -
                                  unplaced_inputs.begin());
  for (std::set<size_t> seen; seen.insert(part).second;) {
    for (const Setting& input : specs[part].inputs) {
      if (is_stuck(unplaced_inputs[producer_of(input, producers)])) {
        part = producer_of(input, producers);
      }
    }
  }
  specs[part].setting.refuse("its output comes back to its input, and a query may hold no cycle");
}

void find_needs_for_order(const std::vector<PartSpec*>& specs) {
  std::set<std::string> needed;
  for (PartSpec* spec : specs | std::views::reverse) {
    for (const std::string& output : spec->outputs)
      spec->order_is_needed |= needed.contains(output);
    if (!spec->needs_order && !spec->order_is_needed) continue;
    for (const Setting& input : spec->inputs) needed.insert(input.text());
  }
}

}  // namespace swell
