// swell run, and swell sql

#include "deploy/cli/reported_run.hpp"
#include "deploy/launch/local.hpp"

namespace swell {

int run_command(const Arguments& arguments) { return run_and_report(arguments, run_locally); }

}  // namespace swell
