// The columns that an operator gives, and the projection that makes them.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "expr/bind/projection.hpp"
#include "expr/bind/scope.hpp"
#include "expr/parse/parser.hpp"

namespace swell::expr {

struct Selected {
  Origin origin;
  SelectItem item;
};

// The items of `select`, whose functions have yet to be checked. Throws QueryError.
std::vector<Selected> parse_select(const std::vector<std::string>& select);

// Adds a value to a projection, with no copy if it is a column. Throws QueryError.
Field project(Projection& projection, const Syntax& syntax, const Origin& origin,
              const Scope& scope);

// The column that the setting `key` names, unless the schema is open. Throws QueryError.
std::optional<size_t> column_named(const std::string& name, const std::string& key,
                                   const Scope& scope);

// The calls that add a column throw QueryError if its name is taken.
class SelectList {
 public:
  // `key` is the setting to blame.
  void pass(size_t input_column, Field field, const std::string& key);
  // Not `*`. It must outlive this.
  void add(const Selected& selected, const Scope& scope);
  // Last of all. The input's times are in that column, unless `timing` is none.
  Schema finish(size_t time_column, Timing timing, bool open);

  // As Projection::run().
  void run(const Batch& batch, Output& output) { projection_.run(batch, output); }
  // The same, but the rows before one that cannot be computed are emitted.
  void run_up_to_fault(const Batch& batch, Output& output);

 private:
  void name(Field field, const std::string& key);

  Projection projection_;
  std::vector<Field> fields_;
  std::unordered_set<std::string> names_;
};

// What a projection gives for a batch: its rows in order, in one batch or several.
std::vector<Batch> projected(Projection& projection, const Batch& batch);

}  // namespace swell::expr
