#include "deploy/launch/result.hpp"

#include "transport/core/transport.hpp"

namespace swell {

Failure failure_to_start() {
  try {
    throw;
  } catch (const UsageError& error) {
    return {Failure::Kind::query, error.what()};
  } catch (const Unavailable& error) {
    return {Failure::Kind::query, error.what()};
  } catch (const std::exception& error) {
    return {Failure::Kind::fault, error.what()};
  }
}

}  // namespace swell
