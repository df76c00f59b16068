// The result of a system call, as an exception if it failed.
#pragma once

#include <cerrno>
#include <system_error>

namespace swell {

// Gives `result`, unless it is negative. `trouble` starts the message, as in "cannot make a timer".
inline int checked(int result, const char* trouble) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), trouble);
  return result;
}

}  // namespace swell
