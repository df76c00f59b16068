#include "plan/bind/catalog.hpp"

#include <algorithm>

#include "engine/schedule/pool.hpp"
#include "engine/wire/encoding.hpp"

namespace swell {

std::string NodeReport::encode() const {
  ByteWriter out;
  out.put(node);
  out.put(static_cast<uint32_t>(workers));
  for (const auto& [id, schema] : sources) {
    out.put_text(id);
    encode_schema(schema, out);
  }
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

NodeReport NodeReport::decode(const std::string& bytes) {
  ByteReader in(std::as_bytes(std::span(bytes)));
  NodeReport report{in.get<NodeId>(), in.get<uint32_t>()};
  if (report.workers < 1 || report.workers > max_workers)
    throw Malformed("an impossible number of workers");
  while (in.remaining() > 0) {
    const StableId id = in.get_text();
    report.sources[id] = decode_schema(in);
  }
  return report;
}

void Catalog::add(const LogicalPlan& plan, const NodeReport& report) {
  if (report.node >= workers.size()) throw Malformed("a report from a node that the query lacks");
  workers[report.node] = report.workers;
  for (const auto& [id, schema] : report.sources) {
    if (sources.emplace(id, schema).first->second == schema) continue;
    const auto table = std::ranges::find(plan.nodes, id, &PlanNode::id);
    if (table == plan.nodes.end()) throw Malformed("a report on a source that the query lacks");
    throw Failed({Failure::Kind::query,
                  table->setting.label() +
                      ": its columns are not the same on every node; give each node the same file, "
                      R"(or list the `columns` and say "infer": false)"});
  }
}

}  // namespace swell
