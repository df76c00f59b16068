// swell run

#include "deploy/cli/attend.hpp"
#include "deploy/launch/local.hpp"

namespace swell {

int run_command(const Arguments& arguments) { return attend(arguments, run_locally); }

}  // namespace swell
