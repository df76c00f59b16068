#include "deploy/cli/commands.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "query/read/parameters.hpp"
#include "query/read/query.hpp"
#include "query/sql/script/script_document.hpp"

namespace swell {

Document query_of(const Arguments& arguments) {
  std::vector<std::string> overrides = arguments.overrides;
  for (const std::string& each : arguments.parameters)
    overrides.push_back(parameter_override(each));
  if (!arguments.format.empty()) overrides.push_back("result.format=" + arguments.format);
  if (!arguments.state.empty())
    overrides.push_back("runtime.checkpoint.path=" + Json(arguments.state).dump());
  if (!arguments.drop_state.empty())
    overrides.push_back("runtime.checkpoint.drop_state=" + Json(arguments.drop_state).dump());
  if (arguments.sql.empty()) {
    Document query = load_query(arguments.query, overrides);
    if (!arguments.format.empty() && !query.is_script())
      throw UsageError(
          "--format is for the bare SELECT of a script; give a JSON sink its own `format`");
    return query;
  }
  if (arguments.sql.ends_with(".sql") && arguments.sql.find(' ') == std::string::npos)
    throw UsageError("swell sql takes the text of a script; for a file, use swell run");
  overrides.insert(overrides.begin(), "name=sql");
  Document query = sql::script_document("<sql>", arguments.sql, overrides);
  const Setting result = Setting(query)["result"];
  if (!result || !result.members().empty() || !isatty(STDOUT_FILENO)) return query;
  overrides.emplace_back("result.format=table");
  return sql::script_document("<sql>", arguments.sql, overrides);
}

int print_result(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
  return exit_done;
}

}  // namespace swell
