#include "plan/bind/catalog.hpp"

#include <algorithm>
#include <ranges>

#include "engine/schedule/pool.hpp"
#include "engine/wire/encoding.hpp"

namespace swell {

std::string NodeReport::encode() const {
  ByteWriter out;
  out.put(node);
  out.put(static_cast<uint32_t>(workers));
  for (const auto& [id, schema] : schemas) {
    out.put_text(id);
    encode_schema(schema, out);
    out.put(bytes.contains(id) ? bytes.at(id) : 0);
    out.put(splits.contains(id) ? splits.at(id) : 0);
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
    report.schemas[id] = decode_schema(in);
    report.bytes[id] = in.get<uint64_t>();
    report.splits[id] = in.get<uint64_t>();
  }
  return report;
}

NodeReport report_on(const PlanNode& node, const Schema& schema, NodeId teller, size_t workers) {
  uint64_t bytes = 0;
  for (const std::filesystem::path& file : node.files()) {
    std::error_code error;
    const uint64_t size = file_size(file, error);
    if (!error) bytes += size;
  }
  return {teller, workers, {{node.id, schema}}, {{node.id, bytes}}};
}

void Catalog::add(const NodeReport& report) {
  if (report.node >= workers_.size()) throw Malformed("a report from a node that the query lacks");
  heard_.insert(report.node);
  workers_[report.node] = report.workers;
  bytes_.insert(report.bytes.begin(), report.bytes.end());
  for (const auto& [id, digest] : report.splits) splits_[id].insert(digest);
  for (const auto& [id, schema] : report.schemas) schemas_[id][report.node] = schema;
}

void Catalog::add(const PlanNode& node, const Schema& schema) {
  for (const NodeId teller : node.placement) schemas_[node.id][teller] = schema;
}

std::optional<ToldSchema> Catalog::schema_of(const PlanNode& node) const {
  const auto told = schemas_.find(node.id);
  if (told == schemas_.end() || told->second.size() < node.placement.size()) return std::nullopt;
  if (splits_.contains(node.id) && splits_.at(node.id).size() > 1) {
    node.blaming([] {
      throw QueryError(
          "node", "its nodes share the files, so each must find the same ones, and they do not");
    });
  }
  const auto schemas = told->second | std::views::values;
  ToldSchema all{*schemas.begin()};
  if (std::ranges::count(schemas, all.schema) == std::ssize(told->second)) return all;

  std::vector<Field>& fields = all.schema.fields;
  for (const Schema& schema : schemas) {
    std::ranges::copy_if(schema.fields, std::back_inserter(fields),
                         [&](const Field& field) { return !all.schema.find(field.name); });
    all.schema.open = all.schema.open && schema.open;
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto has_it = [&](const Schema& schema) {
      return std::ranges::count(schema.fields, fields[i]) > 0;
    };
    if (std::ranges::all_of(schemas, has_it)) continue;
    if (!fields[i].is_marker()) fields[i].type = TypeId::null;
    all.disputed.push_back(i);
  }
  return all;
}

}  // namespace swell
