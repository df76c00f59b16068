// Turns the bytes of one connector into batches.
#pragma once

#include <string>

#include "engine/graph/scanner.hpp"
#include "format/bytes/connector.hpp"

namespace swell {

class BatchReader {
 public:
  virtual ~BatchReader() = default;

  // Called once, after Connector::discover(). Finds the columns. Throws QueryError.
  virtual Schema open() = 0;
  // What open() found out about the input, as lines for the user.
  virtual std::string findings() const = 0;
  // As Scanner::settle().
  virtual void settle(const Schema& wanted) = 0;

  // As Scanner::sibling(). This and `files` must outlive the result.
  virtual std::unique_ptr<BatchReader> sibling(PullConnector& /*files*/) const { return nullptr; }

  // The rest are as in Scanner. Skipped rows are side output 0, with the schema of BadRows.
  virtual void take_share(SourceShare /*share*/) {}
  virtual void skip_by(const std::vector<RangeTest>& /*tests*/) {}
  virtual Pulled pull() = 0;
  virtual void stop() = 0;
  virtual std::string place_of(uint32_t row) const = 0;
  virtual void reject(uint32_t row, const std::string& why) = 0;
  virtual double intake() const = 0;
  // Nothing if the connector knows all of them.
  virtual std::optional<uint64_t> unread_bytes() const { return std::nullopt; }
  virtual uint64_t skipped_rows() const = 0;
  virtual bool start_from(const std::string& position) = 0;
  virtual bool can_save() = 0;
  virtual void save(StateWriter& out) = 0;
};

}  // namespace swell
