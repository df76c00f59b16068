#include "plan/place/file_clashes.hpp"

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "plan/settings/files.hpp"
#include "source/file/glob.hpp"

namespace swell {

namespace {

bool would_read(const PlanNode& node, const std::filesystem::path& file) {
  return !file.empty() && node.source() && node.source()->path &&
         matches_glob(absolute(*node.source()->path).lexically_normal(),
                      absolute(file).lexically_normal());
}

}  // namespace

void refuse_file_clashes(const LogicalPlan& plan, const std::filesystem::path& query) {
  std::vector<std::pair<std::filesystem::path, const PlanNode*>> used{{query, nullptr}};
  bool stdin_is_taken = false;
  for (const PlanNode& node : plan.nodes) {
    if (!node.source()) continue;
    if (node.source()->is_stdin && std::exchange(stdin_is_taken, true))
      node.setting.refuse(
          "only one source may read stdin; any number of parts may read that source");
    for (const std::filesystem::path& file : node.files()) used.emplace_back(file, &node);
  }
  for (const PlanNode& node : plan.nodes) {
    if (!node.sink()) continue;
    for (const PlanNode& reader : plan.nodes) {
      if (would_read(reader, node.sink()->example_file))
        node.setting.refuse("it would write files that " + quote(reader.name) + " reads");
    }
    for (const std::filesystem::path& file : node.files()) {
      for (const auto& [other, user] : used) {
        const bool both_stdout =
            node.sink()->is_stdout && user && user->sink() && user->sink()->is_stdout;
        if (both_stdout || !is_same_file(file, other)) continue;
        node.setting.refuse(
            fmt::format("it would write over {}, which is {}", file.string(),
                        !user ? "the query"
                              : fmt::format("the {} of {}", user->sink() ? "output" : "input",
                                            quote(user->name))));
      }
      used.emplace_back(file, &node);
    }
  }
}

}  // namespace swell
