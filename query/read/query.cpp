#include "query/read/query.hpp"

#include "data/ascii.hpp"
#include "plan/explain/warnings.hpp"
#include "plan/resume/resume.hpp"
#include "plan/settings/files.hpp"
#include "query/json/json_query.hpp"
#include "query/read/parameters.hpp"
#include "query/sql/script/outline.hpp"
#include "query/sql/script/script_document.hpp"
#include "transport/core/log.hpp"

namespace swell {

Document load_query(const std::filesystem::path& file, std::span<const std::string> overrides,
                    std::shared_ptr<const Caller> caller) {
  if (!equal_in_any_case(file.extension().string(), ".sql"))
    return Document(file, overrides).with(std::move(caller));
  return sql::script_document(file, read_text_file(file), overrides, std::move(caller));
}

LogicalPlan read_query(const Document& query) {
  LogicalPlan plan = query.is_script() ? sql::read_outline(query) : read_json_query(query);
  refuse_unused_parameters(query);
  check_checkpoint_settings(plan, Setting(query)["runtime"]);
  return plan;
}

LogicalPlan read_and_warn(const Document& query) {
  LogicalPlan plan = read_query(query);
  for (const std::string& warning : query.warnings()) log_warning("{}", warning);
  for (const std::string& warning : warnings_about(plan)) log_warning("{}", warning);
  return plan;
}

}  // namespace swell
