#include "deploy/monitor/inspection.hpp"

#include <map>
#include <set>

#include "data/datum.hpp"
#include "data/value_text.hpp"
#include "deploy/monitor/progress.hpp"
#include "deploy/monitor/redaction.hpp"

namespace swell {
namespace {

// A vertex is all that works under one name on one node. An edge is the streams from one to
// another.
class GraphPicture {
 public:
  explicit GraphPicture(const PhysicalPlan& plan)
      : plan_(plan), producers_(plan.graph.streams.size()) {
    for (PartId id = 0; id < plan.graph.parts.size(); ++id)
      plan.origins[id].role == PartOrigin::Role::copy ? add_copy(id) : add_exchange(id);
  }

  Json json() const {
    Json edges = Json::array();
    for (const auto& [ends, streams] : edges_) {
      edges.push_back({{"from", ends.first},
                       {"to", ends.second},
                       {"streams", streams},
                       {"names", Json::array()}});
      for (const StreamId stream : streams)
        edges.back()["names"].push_back(plan_.graph.streams[stream].name);
    }
    return {{"nodes", plan_.graph.nodes}, {"vertices", vertices_}, {"edges", edges}};
  }

 private:
  void add_copy(PartId id) {
    const Part& part = plan_.graph.parts[id];
    const PlanNode& node = plan_.plan_node_of(id);
    const auto [place, is_new] =
        places_.try_emplace({kind_of(node), node.name, part.node}, vertices_.size());
    const size_t vertex = place->second;
    if (is_new) vertices_.emplace_back();
    // The last of them gives the vertex's rows.
    vertices_[vertex] = {{"kind", kind_of(node)},
                         {"name", node.name},
                         {"node", plan_.graph.nodes[part.node]},
                         {"type", node.type},
                         {"detail", node.detail},
                         {"keeps", node.keeps},
                         {"step", plan_.origins[id].plan_node}};
    for (const StreamId input : part.inputs) add_edges(input, vertex);
    for (const StreamId output : part.outputs) producers_[output] = {vertex};
  }

  void add_exchange(PartId id) {
    for (const StreamId output : plan_.graph.parts[id].outputs) {
      for (const StreamId input : feeding(output))
        producers_[output].insert(producers_[input].begin(), producers_[input].end());
    }
  }

  // The streams that feed one output of a partitioner or a merger.
  std::vector<StreamId> feeding(StreamId output) const {
    const PartId id = plan_.graph.streams[output].producer;
    const Part& part = plan_.graph.parts[id];
    if (plan_.origins[id].role == PartOrigin::Role::merger) return part.inputs;
    return {part.inputs[(output - part.outputs[0]) % part.inputs.size()]};
  }

  void add_edges(StreamId stream, size_t to) {
    if (producers_[stream].size() > 1) {
      for (const StreamId input : feeding(stream)) add_edges(input, to);
    } else if (const size_t from = *producers_[stream].begin(); from != to) {
      edges_[{from, to}].insert(stream);
    }
  }

  const PhysicalPlan& plan_;
  std::vector<std::set<size_t>> producers_;  // For each stream: the vertices whose rows it carries.
  std::map<std::tuple<std::string, std::string, NodeId>, size_t> places_;
  std::vector<Json> vertices_;
  std::map<std::pair<size_t, size_t>, std::set<StreamId>> edges_;
};

Json cells_of(const TappedRow& row) {
  Json cells = Json::array();
  for (const auto& cell : row.cells) cells.push_back(cell ? Json(*cell) : Json());
  return cells;
}

Json sample_of(const PhysicalPlan& plan, NodeId self, size_t plan_node, Node& node) {
  Json sample = {{"columns", Json::array()}, {"rows", Json::array()}};
  for (PartId id = 0; id < plan.graph.parts.size(); ++id) {
    const Part& part = plan.graph.parts[id];
    if (part.node != self || plan.origins[id].plan_node != plan_node ||
        plan.origins[id].role != PartOrigin::Role::copy)
      continue;
    const auto [schema, rows] =
        node.sample(part.outputs.empty() ? part.inputs[0] : part.outputs[0]);
    sample["columns"].clear();
    for (const Field& field : schema.fields) {
      if (!field.is_marker())
        sample["columns"].push_back(
            {{"name", field.name}, {"type", name_of(field.type)}, {"used", is_tapped(field)}});
    }
    sample["changes"] = schema.has_changes();
    for (const TappedRow& row : rows) {
      if (sample["rows"].size() < 2 * Tap::most_rows)
        sample["rows"].push_back({{"cells", cells_of(row)}, {"delete", row.is_delete}});
    }
  }
  return sample;
}

Json reject_of(const PlanNode& part, bool is_late, const Schema& schema, const TappedRow& row) {
  std::string reason;
  if (is_late) {
    reason = part.source() ? "its time was before the watermark" : "its window had closed";
    if (row.watermark != min_time)
      append_value(reason += "; the watermark was at least ", TypeId::timestamp, row.watermark,
                   Spelling::sink);
  }
  std::string text;
  for (size_t cell = 0; const Field& field : schema.fields) {
    if (!is_tapped(field) || cell == row.cells.size()) continue;
    const std::string value = row.cells[cell++].value_or("null");
    if (!is_late && field.name == "error" && reason.empty()) {
      reason = value;
    } else {
      text += (text.empty() ? "" : ", ") + field.name + ": " + value;
    }
  }
  return {
      {"part", part.name}, {"kind", is_late ? "late" : "bad"}, {"reason", reason}, {"row", text}};
}

Json rejects_of(const PhysicalPlan& plan, NodeId self, Node& node) {
  Json rejects = Json::array();
  for (PartId id = 0; id < plan.graph.parts.size(); ++id) {
    const Part& part = plan.graph.parts[id];
    for (const Port port : part.node == self ? part.rejecting_outputs : std::vector<Port>()) {
      const auto [schema, rows] = node.sample(part.outputs[port]);
      for (const TappedRow& row : rows)
        rejects.push_back(reject_of(plan.plan_node_of(id), port == part.late_output, schema, row));
    }
  }
  return rejects;
}

}  // namespace

Json inspect(Inquiry inquiry, const PhysicalPlan& plan, NodeId self, Node* node) {
  if (inquiry.kind == Inquiry::Kind::plan) {
    Json picture = GraphPicture(plan).json();
    picture["text"] = redacted_text(plan.logical);
    picture["is_final"] = node != nullptr;
    return {{"plan", picture}};
  }
  if (node && inquiry.kind == Inquiry::Kind::sample)
    return {{"sample", sample_of(plan, self, inquiry.plan_node, *node)}};
  if (!node || inquiry.kind != Inquiry::Kind::streams) return Json::object();
  Json flows = Json::array();
  for (const auto& [stream, rows, fill] : node->stream_stats()) {
    flows.push_back({{"id", stream},
                     {"rows", rows},
                     {"fill", fill},
                     {"own", plan.graph.parts[plan.graph.streams[stream].producer].node == self}});
  }
  return {{"streams", flows}, {"rejects", rejects_of(plan, self, *node)}};
}

}  // namespace swell
