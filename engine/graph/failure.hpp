// Why a run did not succeed. A failure is a value, which travels to the one place that reports it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace swell {

struct Failure {
  // A cause comes before what it may lead to, so of several failures the least is the one to tell.
  enum class Kind : uint8_t {
    query,          // The query is wrong.
    row,            // A bad row. Only this kind lets the rows before it drain.
    fault,          // A full disk, a malformed frame and the like.
    closed_output,  // Nobody reads standard output any more.
    lost_peer,
    aborted,  // On request.
  };

  Kind kind = Kind::fault;
  std::string message;

  // False if the failure follows from a reader, a peer or a user that has left.
  bool is_own() const { return kind < Kind::closed_output; }

  // The exception that is being handled, which came from the part or link called `label`.
  static Failure from_current_exception(const std::string& label);
};

// Carries a failure that already has its label.
class Failed : public std::runtime_error {
 public:
  explicit Failed(const Failure& failure)
      : std::runtime_error(failure.message), kind(failure.kind) {}

  Failure::Kind kind;
};

}  // namespace swell
