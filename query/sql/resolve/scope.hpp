// The names that an expression of a query may use.
#pragma once

#include "query/sql/algebra/relation.hpp"
#include "query/sql/parse/script.hpp"

namespace swell::sql {

// A column of a FROM clause or of a result.
struct Visible {
  std::string table;  // In lower case. Empty if there is none.
  std::string name;
  Syntax value;
  bool needs_table = false;  // USING has put another column in its place.
  bool is_listed = false;    // By a CREATE TABLE whose list hides the input's other columns.
};

// A source that may have more columns than it has shown: it is empty, or live.
struct OpenSource {
  std::string table;
  size_t source;
  bool is_empty;
};

// A relation, and what its columns are called. Each value is a column, or an object of columns.
struct Rows {
  Relation* relation;
  std::vector<Visible> columns = {};
  std::vector<OpenSource> open = {};
};

// Resolving starts again once the source has been given the column.
struct NeedsColumn : QueryError {
  NeedsColumn(const QueryError& otherwise, size_t in, std::string column)
      : QueryError(otherwise), source(in), name(std::move(column)) {}

  size_t source;
  std::string name;
};

struct Scope {
  const Rows& rows;
  const Scope* outer = nullptr;
  const Select* select = nullptr;                 // For its windows.
  const std::vector<Visible>* aliases = nullptr;  // The aliases in the select list so far.
  // After GROUP BY, an alias comes before a column that is not one of these.
  const Syntaxes* keys = nullptr;

  // What a name stands for, here or further out. Throws QueryError or NeedsColumn.
  Syntax find(const Syntax& column, const expr::Origin& origin) const;
};

// The column with that name, and with that table if it is not empty. Null if there is none. Throws
// QueryError if there are several.
const Visible* find_column(const std::vector<Visible>& columns, const std::string& table,
                           const Name& name, const expr::Origin& origin);

// Adds to the level of each column.
void shift_levels(Syntax& value, int by);
bool reads_outer_query(const Syntax& value);

}  // namespace swell::sql
