// The `swell` program, as a function.
#pragma once

namespace swell {

// Returns the exit status.
int run_program(int argc, char** argv);

}  // namespace swell
