#include "deploy/query/file_uses.hpp"

#include <nlohmann/json.hpp>

namespace swell {

void FileUse::move_to(const std::filesystem::path& path, Json& root) const {
  (is_table ? root["operators"][part]["table"]
            : root[is_sink ? "sinks" : "sources"][part])["path"] = path.string();
}

std::vector<FileUse> file_uses(const Document& query, const Plan& plan) {
  std::vector<FileUse> uses;
  for (PartId id = 0; id < plan.facts.size(); ++id) {
    const PartFacts& facts = plan.facts[id];
    if (facts.type != "file" || facts.files[0] == "/dev/stdin" || facts.files[0] == "/dev/stdout")
      continue;
    const Part& part = plan.graph.parts[id];
    const Setting root(query);
    const bool is_table = facts.role == PartFacts::Role::table;
    const Setting path = (is_table ? root["operators"][part.name]["table"]
                                   : root[facts.is_sink ? "sinks" : "sources"][part.name])["path"];
    uses.push_back({part.name, part.node, facts.is_sink, facts.live, path.text(),
                    absolute(facts.files[0]), is_table});
  }
  return uses;
}

}  // namespace swell
