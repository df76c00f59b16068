// Reads a text source to its end, and spells what came out so that a test can compare it.
#pragma once

#include <poll.h>

#include <string>

#include "data/error.hpp"
#include "data/spelling.hpp"
#include "format/csv/csv_format.hpp"
#include "format/json/json_format.hpp"
#include "source/file/file_source.hpp"
#include "tests/catch.hpp"
#include "tests/sink/redirection.hpp"
#include "tests/sink/scratch_folder.hpp"

namespace swell {

inline ReadOptions with_candidates(ReadOptions options = {}) {
  options.candidates = {make_json_format(), make_csv_format()};
  return options;
}

inline std::unique_ptr<Scanner> file_source(const std::filesystem::path& path,
                                            const ReadOptions& options) {
  return make_file_source(path, with_candidates(options));
}

// "a:int64 b.c:string", and "..." if the schema is open.
inline std::string spell(const Schema& schema) {
  std::string text;
  for (const Field& field : schema.fields) {
    if (field.is_marker()) continue;
    text += (text.empty() ? "" : " ") + field.name + ":" + std::string(name_of(field.type));
  }
  return schema.open ? text + "..." : text;
}

// "[1|a][2|~]", where ~ is null. With no schema, every column is taken for an int64, a string or a
// marker. Markers are left out.
inline std::string spell(const Batch& batch, const Schema& schema = {}) {
  std::string text;
  for (uint32_t i = 0; i < batch.size(); ++i) {
    const uint32_t row = batch.rows[i];
    text += '[';
    for (const Column& column : batch.columns) {
      const size_t index = &column - batch.columns.data();
      if (schema.fields.empty() ? column.layout == Layout::byte : schema.fields[index].is_marker())
        continue;
      if (index > 0) text += '|';
      if (!column.has_value(row)) {
        text += '~';
        continue;
      }
      const DataType plain = column.layout == Layout::text ? TypeId::string : TypeId::int64;
      append_plain(text, column, schema.fields.empty() ? plain : schema.fields[index].type, row);
    }
    text += ']';
  }
  return text;
}

// Collects what is logged, wherever the logger writes it.
class Warnings {
 public:
  std::string text() const { return folder_.read("log"); }

 private:
  ScratchFolder folder_;
  Descriptor log_{::creat((folder_ / "log").c_str(), 0600)};
  Redirection output_{STDOUT_FILENO, log_};
  Redirection errors_{STDERR_FILENO, log_};
};

struct Reading {
  std::string schema;
  std::string rows;
  std::string refusal;  // A QueryError.
  std::string bad_row;  // A RowError.
  std::string warnings;
  EndReason end = EndReason::failed;
};

// Waits out any Pending.
inline Pulled pull_next(Source& source) {
  for (;;) {
    Pulled pulled = source.pull({});
    if (!std::holds_alternative<Pending>(pulled)) return pulled;
    pollfd input{std::get<Pending>(pulled).descriptor, POLLIN, 0};
    ::poll(&input, 1, 10);  // A stop() does not show there.
  }
}

// Reads the remaining rows of a source that is open.
inline Reading read_rest(Source& source, const Schema& schema = {}) {
  const Warnings warnings;
  Reading reading;
  try {
    Pulled pulled;
    while (std::holds_alternative<Batch>(pulled = pull_next(source))) {
      reading.rows += spell(std::get<Batch>(pulled), schema);
    }
    reading.end = std::get<EndReason>(pulled);
  } catch (const RowError& error) {
    reading.bad_row = error.what();
  }
  reading.warnings = warnings.text();
  return reading;
}

inline Reading read_all(Scanner& source) try {
  const Warnings warnings;
  const Schema schema = source.open().schema;
  Reading reading = read_rest(source, schema);
  reading.schema = spell(schema);
  reading.warnings.insert(0, warnings.text());
  return reading;
} catch (const QueryError& error) {
  return {.refusal = error.at("in")};
}

inline Reading read_file(const std::string& name, std::string_view text,
                         const ReadOptions& options = {"in"}) {
  const ScratchFolder folder;
  return read_all(*file_source(folder.write(name, text), options));
}

inline std::string repeat(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

// Input, and the schema and rows that it gives.
struct GoodCase {
  std::string text;
  std::string schema;
  std::string rows;
};

inline void check(const std::string& name, const GoodCase& wanted,
                  const ReadOptions& options = {"in"}) {
  CAPTURE(wanted.text);
  const Reading reading = read_file(name, wanted.text, options);
  CAPTURE(reading.refusal, reading.bad_row);
  CHECK(reading.schema == wanted.schema);
  CHECK(reading.rows == wanted.rows);
  CHECK(reading.end == EndReason::complete);
}

// Input, the rows before its bad one, and part of the message.
struct BadCase {
  std::string text;
  std::string rows;
  std::string message;
};

inline void check(const std::string& name, const BadCase& wanted,
                  const ReadOptions& options = {"in"}) {
  CAPTURE(wanted.text.substr(0, 200));
  const Reading reading = read_file(name, wanted.text, options);
  CHECK(reading.rows == wanted.rows);
  CHECK_THAT(reading.bad_row, mentions(wanted.message));
}

}  // namespace swell
