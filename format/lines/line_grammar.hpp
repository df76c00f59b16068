// What divides a line of a log into named cells.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "format/bytes/input_error.hpp"
#include "format/cell/cell.hpp"

namespace swell {

class LineGrammar {
 public:
  virtual ~LineGrammar() = default;

  // A field of TypeId::null is to have its type inferred. A line may add fields.
  const std::vector<Field>& fields() const { return known_fields; }
  // `line` is UTF-8. Gives a cell for each field, valid until the next call. Throws BadRow.
  virtual std::span<const Cell> parse(Text line) = 0;

 protected:
  explicit LineGrammar(std::vector<Field> fields)
      : known_fields(std::move(fields)), cells(known_fields.size()) {}

  std::vector<Field> known_fields;
  std::vector<Cell> cells;
};

using MakeGrammar = std::function<std::unique_ptr<LineGrammar>()>;

// The one column `line`.
std::unique_ptr<LineGrammar> make_whole_line_grammar();
// A column for each named group. Throws QueryError.
MakeGrammar pattern_grammars(const std::string& pattern);
// The access log of nginx and Apache, in the formats `combined` and `common`.
std::unique_ptr<LineGrammar> make_nginx_grammar();
// RFC 5424, RFC 3164, and the files of rsyslog.
std::unique_ptr<LineGrammar> make_syslog_grammar();
// key=value, with spaces between.
std::unique_ptr<LineGrammar> make_logfmt_grammar();

}  // namespace swell
