// The commands and their options.
#pragma once

namespace swell {

// Runs the command that the words name, and gives its exit status. Throws UsageError.
int run_command_line(int argc, char** argv);

}  // namespace swell
