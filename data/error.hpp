// What sources, operators and sinks throw. The node turns each into a Failure, with the name of
// the part in front. Any other exception ends the run at once, with status 1.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace swell {

// The query is wrong, or cannot apply to its input. No data moves, and the status is 2.
class QueryError : public std::runtime_error {
 public:
  // `key` is the setting at fault within the part, such as "where" or "select[1]"; it may be empty.
  QueryError(std::string key, const std::string& message)
      : std::runtime_error(message), key_(std::move(key)) {}

  // A message that says where the mistake is by itself.
  static QueryError located(const std::string& message) {
    QueryError error("", message);
    error.is_located_ = true;
    return error;
  }

  // The whole message, given where the part is: "query.json: operators.fast".
  std::string at(const std::string& part) const {
    return is_located_ ? what() : part + (key_.empty() ? "" : "." + key_) + ": " + what();
  }

 private:
  std::string key_;
  bool is_located_ = false;
};

// A row cannot be read or computed. The rows before it are delivered, and the status is 1.
class RowError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The same, from an operator that may not be given a row twice. It has emitted the results of the
// rows before that one.
class FinalRowError : public RowError {
 public:
  using RowError::RowError;
};

// Nobody reads standard output any more. The run ends quietly.
class OutputClosed : public std::runtime_error {
 public:
  OutputClosed() : std::runtime_error("standard output was closed") {}
};

}  // namespace swell
