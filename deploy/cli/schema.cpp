// swell schema
#include "deploy/cli/commands.hpp"
#include "deploy/cluster/cluster.hpp"
#include "deploy/experiment/experiment.hpp"
#include "query/json/json_query.hpp"

namespace swell {

int schema_command(const Arguments& arguments) {
  const std::string& kind = arguments.schema;
  const auto type = kind == "query"     ? query_type
                    : kind == "cluster" ? cluster_type
                                        : experiment_type;
  return print_result(json_schema("A Swell " + kind, type()));
}

}  // namespace swell
