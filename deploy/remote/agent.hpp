// The far end of a session: runs one node as its child, for as long as `swell deploy` is there.
#pragma once

namespace swell {

// Takes over the standard streams. Gives the exit status.
int run_agent();

}  // namespace swell
