// Words for running out of memory, descriptors or threads.
#pragma once

#include <exception>
#include <string>

namespace swell {

// The error's own message, unless it comes of a shortage: then it names the resource and its limit.
std::string explain(const std::exception& error);

}  // namespace swell
