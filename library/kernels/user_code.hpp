// What a user's code throws may be anything, and the engine expects only its own errors.
#pragma once

#include <string>

#include "engine/graph/failure.hpp"

namespace swell {

inline std::string describe_current_exception() try { throw; } catch (const std::exception& error) {
  return error.what();
} catch (...) {
  return "it threw something that is not a std::exception";
}

// Throws an `Error` with the same message, unless it is a refusal of the query.
template <class Error>
decltype(auto) call_user(const auto& call) try {
  return call();
} catch (const Failed&) {
  throw;
} catch (...) {
  throw Error(describe_current_exception());
}

}  // namespace swell
