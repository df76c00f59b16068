#include "query/read/query.hpp"

#include "data/ascii.hpp"
#include "plan/resume/resume.hpp"
#include "plan/settings/files.hpp"
#include "query/json/json_query.hpp"
#include "query/sql/script/outline.hpp"
#include "query/sql/script/script_document.hpp"

namespace swell {

Document load_query(const std::filesystem::path& file, std::span<const std::string> overrides) {
  if (!equal_in_any_case(file.extension().string(), ".sql")) return Document(file, overrides);
  return sql::script_document(file, read_text_file(file), overrides);
}

LogicalPlan read_query(const Document& query) {
  LogicalPlan plan = query.is_script() ? sql::read_outline(query) : read_json_query(query);
  check_checkpoint_settings(plan, Setting(query)["runtime"]);
  return plan;
}

}  // namespace swell
