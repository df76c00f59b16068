#include "engine/graph/shortage.hpp"

#include <sys/resource.h>

#include <cerrno>
#include <new>
#include <system_error>

#include <fmt/format.h>

#include "transport/core/descriptor.hpp"

namespace swell {

namespace {

std::string memory_limit() {
  for (const auto& [resource, flag] : {std::pair(RLIMIT_AS, 'v'), std::pair(RLIMIT_DATA, 'd')}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      return fmt::format("`ulimit -{}` allows {} MiB", flag, limit.rlim_cur >> 20);
  }
  return "the host has no more to give";
}

}  // namespace

std::string explain(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error))
    return "out of memory: " + memory_limit() + "; allow more, or lower runtime.state_limit";
  std::string message = error.what();
  message.resize(std::min(message.find(" [system:"), message.size()));  // Boost adds its header.
  // By their text, since the number is lost where an error is reworded.
  const auto tells_of = [&](int number) {
    return message.find(std::generic_category().message(number)) != message.npos;
  };
  if (tells_of(ENFILE)) return message + "; the host's limit is fs.file-max";
  if (tells_of(EMFILE))
    return fmt::format("{}; the limit is {} open files, so raise `ulimit -n`", message,
                       descriptor_limit());
  if (tells_of(ENOMEM)) return message + "; " + memory_limit();
  if (message == std::generic_category().message(EAGAIN)) {
    return "cannot start a thread: either `ulimit -u` has been reached, or memory has run out "
           "and " +
           memory_limit();
  }
  return message;
}

}  // namespace swell
