// A record is a piece of input that comes whole, such as a Kafka message or the body of an HTTP
// request. A RecordDecoder finds the columns of records from a sample, and turns them into batches.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "data/batch.hpp"
#include "format/bytes/input_error.hpp"
#include "format/core/read_options.hpp"

namespace swell {

class RecordDecoder {
 public:
  virtual ~RecordDecoder() = default;

  // Takes what save() gave an earlier run, if anything. True if that tells the columns.
  bool restore(const std::string& saved);
  std::string save() const { return saved_; }

  // Called first, after any restore(). Gives the columns, unless only a sample can tell them. It
  // may wait for a server. Throws QueryError.
  std::optional<Schema> open();
  // Adds the record's good rows to the sample. Throws BadRow for its first bad one.
  virtual void observe(Text record) = 0;
  virtual bool has_sampled_rows() const = 0;
  // The columns of the sample, or nothing if it has no row. `whole` says that no records follow.
  std::optional<Schema> sampled(bool whole);
  // As Scanner::settle(), once open() or sampled() has given the columns.
  void settle(std::span<const Field> wanted);

  const Schema& columns() const { return schema_; }

  // `record` must last until add_row() has given false.
  virtual void begin(Text record) = 0;
  // The same, for a record that has only the primary key.
  virtual void begin_key(Text record) { begin(record); }
  // True if a message's key is marked as being in this format.
  virtual bool is_own_key(Text /*key*/) const { return false; }
  // Adds the record's next row to the batch, unless it has no more. Throws BadRow, and may then be
  // called for the rows after that one.
  virtual bool add_row() = 0;
  // The line and the text of the row that was last added, or found bad.
  virtual uint64_t line() const { return 1; }
  virtual Text text() const = 0;

  virtual bool full() const = 0;
  // Needs a row to have been added. See ReadOptions::is_debezium for its columns.
  virtual Batch finish() = 0;

 protected:
  explicit RecordDecoder(ReadOptions options) : options_(std::move(options)) {}

  const ReadOptions& options() const { return options_; }
  bool is_restored() const { return !schema_.fields.empty(); }

 private:
  // The columns, if they are known with no sample.
  virtual std::optional<Schema> find_columns() = 0;
  virtual std::optional<Schema> columns_of_sample(bool whole) = 0;
  // `fields` outlast the decoding.
  virtual void start_decoding(std::span<const Field> fields) = 0;
  // What else the sample has shown.
  virtual std::string save_findings(std::span<const Field> /*fields*/) const { return ""; }
  virtual void load_findings(const std::string& /*saved*/) {}

  std::optional<Schema> keep(std::optional<Schema> found);
  std::string listed_bytes() const;

  ReadOptions options_;
  Schema schema_;
  std::vector<Field> decoded_;
  std::string saved_;
};

}  // namespace swell
