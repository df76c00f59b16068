#include "deploy/query/slips.hpp"

#include <algorithm>
#include <set>

#include "transport/core/log.hpp"

namespace swell {

void warn_of_slips(const Document& query, const Plan& plan) {
  for (const std::string& warning : query.warnings()) log_warning("{}", warning);

  std::set<StreamId> read;
  for (const Part& part : plan.graph.parts) read.insert(part.inputs.begin(), part.inputs.end());
  const auto is_read = [&read](StreamId stream) { return read.contains(stream); };
  std::set<std::string> told;
  for (const Part& part : plan.graph.parts) {
    if (part.outputs.empty() || std::ranges::any_of(part.outputs, is_read)) continue;
    if (told.insert(part.name).second) {
      log_warning("{}: nothing reads its rows; name it as the input of a sink or an operator",
                  part.label);
    }
  }
}

}  // namespace swell
