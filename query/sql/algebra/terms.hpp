// Makes and inspects expressions whose columns have been resolved to their ids. Each new node takes
// the text that a mistake in it should be blamed on.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "expr/parse/syntax.hpp"

namespace swell::sql {

using expr::Syntax;
using Syntaxes = std::vector<Syntax>;

// A column keeps its id through every step that passes it on.
using ColumnId = size_t;
using Columns = std::set<ColumnId>;

Syntax column(ColumnId id, Text text);
Syntax null(Text text);
Syntax boolean(bool value, Text text);
Syntax integer(int64_t value, Text text);
Syntax call(std::string name, Text text, Syntaxes operands);
Syntax compare(Syntax left, std::string symbol, Syntax right);
Syntax is_null(Syntax value);
Syntax is_not_null(Syntax value);
// There is at least one.
Syntax all_of(Syntaxes conditions);
// Each condition is followed by its result, and the last operand is the ELSE.
Syntax choice(Text text, Syntaxes operands);
// Unlike a plain equality, it holds between nulls. A join can still use it as a key.
Syntax is_not_distinct(Syntax left, Syntax right);
// A window function over the rows from the first to the current one.
Syntax running(Syntax function);

bool is_arrival_time(const Syntax& value);
// The length in nanoseconds, if the value is a constant interval with no months.
std::optional<int64_t> fixed_length_of(const Syntax& value);
// The id, if the value is no more than a column.
std::optional<ColumnId> id_of(const Syntax& value);
void add_ids(const Syntax& value, Columns& ids);
Columns ids_in(const Syntax& value);
bool reads_only(const Syntax& value, const Columns& columns);
// It reads some of the columns, and no others.
bool is_of(const Syntax& value, const Columns& columns);
bool reads_any(const Syntax& value, const Columns& columns);
bool has_node(const Syntax& value, bool (*is_wanted)(const Syntax&));

// The conditions that AND joins.
Syntaxes conjuncts_of(Syntax condition);
// The symbol that gives the same comparison with its operands swapped.
std::string mirrored(const std::string& symbol);
// If the condition compares something of `left` with something of `right`: the same, in that order.
std::optional<Syntax> comparison_between(const Syntax& condition, const Columns& left,
                                         const Columns& right);

// Puts `other` in the place of `value`, and keeps the text.
void replace(Syntax& value, Syntax other);

}  // namespace swell::sql
