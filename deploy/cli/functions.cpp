// swell functions
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "deploy/cli/commands.hpp"
#include "expr/functions/manual.hpp"

namespace swell {

int functions_command(const Arguments& arguments) {
  const std::string name = expr::lower(arguments.function);
  const std::string page = expr::describe_functions(name);
  if (page.empty())
    throw UsageError("no function's name holds " + quote(name) + ": " +
                     expr::advice_on_function(name));
  return print_result(page);
}

}  // namespace swell
