// What decoders, splitters and parsers throw. They do not know the split and the line, so the
// reader adds those, and passes on a QueryError or a RowError.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace swell {

class InputError : public std::runtime_error {
 public:
  // `key` is the source's setting at fault, if one is.
  explicit InputError(const std::string& message, std::string key = "")
      : std::runtime_error(message), key_(std::move(key)) {}

  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

// The fault lies in one row, and says nothing about the others.
class BadRow : public InputError {
 public:
  using InputError::InputError;
};

// A quote may have been opened by mistake, so that the row has swallowed the lines after it.
class BadQuote : public BadRow {
 public:
  using BadRow::BadRow;
};

// A line holds more than one row, which only a parser could tell.
class SeveralRows : public BadRow {
 public:
  using BadRow::BadRow;
};

// The row is past the limit, so its end is not looked for and nothing after it can be read.
class LongRow : public BadRow {
 public:
  using BadRow::BadRow;
};

}  // namespace swell
