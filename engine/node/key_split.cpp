#include "engine/node/key_split.hpp"

#include <fmt/format.h>

namespace swell {
namespace {

void split_by_key(const Graph& graph, PartId id, size_t ways, std::vector<Task>& tasks,
                  std::vector<Stream>& streams) {
  const Part& whole = graph.parts[id];
  const auto task = [&](Task::Role role, const std::string& what, MakeOperator make) {
    return Task{id, {fmt::format("{} ({})", whole.name, what), whole.label, std::move(make)}, role};
  };
  const auto join = [&](Task& from, Task* to, const std::string& name) {
    from.part.outputs.push_back(static_cast<StreamId>(streams.size()));
    streams.push_back({name, id});
    if (to) to->part.inputs.push_back(from.part.outputs.back());
  };

  Task splitter = task(Task::Role::splitter, "split",
                       [split = whole.sharing.split, ways] { return split(ways); });
  splitter.part.inputs = whole.inputs;
  splitter.part.clocks = whole.clocks;
  splitter.part.sharing.stateless = whole.inputs.size() == 1;

  // A copy warns of late rows if nothing reads them, so then no merger does.
  std::vector<std::optional<Task>> mergers(whole.outputs.size());
  for (Port port = 0; port < mergers.size(); ++port) {
    if (port > 0 && !graph.is_read(whole.outputs[port])) continue;
    mergers[port] = port == 0 ? task(Task::Role::first_merger, "merge", whole.sharing.merge_first)
                              : task(Task::Role::other_merger, "merge", whole.sharing.merge_others);
    mergers[port]->part.outputs = {whole.outputs[port]};
    mergers[port]->part.clocks.groups.resize(ways);
  }

  std::vector<Task> copies;
  for (size_t way = 0; way < ways; ++way) {
    Task& copy = copies.emplace_back(
        task(Task::Role::copy, std::to_string(way), std::get<MakeOperator>(whole.make)));
    copy.worker = way;
    copy.part.late_output = whole.late_output;
    copy.part.clocks.groups.resize(whole.inputs.size());
    for (const StreamId input : whole.inputs) join(splitter, &copy, graph.streams[input].name);
    for (Port port = 0; port < mergers.size(); ++port) {
      join(copy, mergers[port] ? &*mergers[port] : nullptr,
           fmt::format("{} ({})", graph.streams[whole.outputs[port]].name, way));
    }
  }

  tasks.push_back(std::move(splitter));
  tasks.insert(tasks.end(), copies.begin(), copies.end());
  for (std::optional<Task>& merger : mergers) {
    if (merger) tasks.push_back(std::move(*merger));
  }
}

}  // namespace

std::vector<Task> tasks_of(const Graph& graph, NodeId node, size_t workers,
                           std::vector<Stream>& streams) {
  std::vector<Task> tasks;
  for (PartId id = 0; id < graph.parts.size(); ++id) {
    const Part& part = graph.parts[id];
    if (part.node != node) continue;
    if (workers > 1 && part.sharing.split) {
      split_by_key(graph, id, workers, tasks, streams);
    } else {
      tasks.push_back({id, part});
    }
  }
  return tasks;
}

}  // namespace swell
