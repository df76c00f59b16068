// Decorrelation: each subquery becomes a join.
//
//   WHERE [NOT] EXISTS (q), WHERE x IN (q)   a semi or an anti join
//   EXISTS (q) or x IN (q) elsewhere         mark joins
//   (q)                                      a left join with at most one row for each outer row
//
// Until then a subquery is a node whose operands are its subject, its value, whether it has a row,
// and its correlated conditions. So GROUP BY sees the outer columns that it reads.
#include "data/suggestion.hpp"
#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

namespace {

constexpr size_t subject_operand = 0;
constexpr size_t value_operand = 1;
constexpr size_t has_row_operand = 2;

Syntaxes correlation_of(const Syntax& subquery) {
  return {subquery.operands.begin() + has_row_operand + 1, subquery.operands.end()};
}

Syntaxes with(Syntaxes conditions, Syntax more) {
  conditions.push_back(std::move(more));
  return conditions;
}

size_t number_of(const Syntax& subquery) {
  return static_cast<size_t>(std::get<int64_t>(subquery.value));
}

}  // namespace

Syntax Resolver::subquery(const Syntax& written, const Scope& scope) {
  const Text text = written.text;
  const Use use = written.name == "value"    ? Use::value
                  : written.name == "exists" ? Use::exists
                                             : Use::any;
  Block block = query(*script_.subqueries[number_of(written)], &scope, use);
  std::vector<Visible>& columns = block.rows.columns;
  if (use != Use::exists && columns.size() != 1 && (block.rows.open.empty() || !columns.empty())) {
    origin_.refuse(text, "a subquery of " + std::to_string(columns.size()) + " columns",
                   "here it must have one");
  }
  Syntax node{Syntax::Kind::subquery, text, written.name, int64_t{std::ssize(subqueries_)}};
  subqueries_.push_back({block.rows.relation, block.has_row.has_value()});
  node.operands = {null(text),
                   use == Use::exists || columns.empty() ? null(text) : columns[0].value,
                   block.has_row.value_or(null(text))};
  for (const Syntax& operand : node.operands) {
    if (has_node(operand, [](const Syntax& each) { return each.kind == Syntax::Kind::subquery; }))
      origin_.lacks(operand.text, "a subquery in this place of a correlated one",
                    "move it outside");
  }
  std::ranges::move(block.correlation, std::back_inserter(node.operands));
  shift_levels(node, -1);
  if (use == Use::any) node.operands[subject_operand] = value(written.operands[0], scope);
  for (const Syntax& operand : node.operands)
    node.height = std::max(node.height, operand.height + 1);
  return node;
}

// Gives a value that says whether each of `rows` meets some row of `inner`.
Syntax Resolver::mark(Relation*& rows, Relation* inner, Syntaxes conditions, Text text) {
  const ColumnId met = algebra_.new_column("met");
  Columns columns = rows->columns;
  columns.insert(met);
  inner = algebra_.compute(inner, {{met, boolean(true, text)}}, at(text));
  rows = algebra_.add(Join{JoinKind::mark, std::move(conditions)}, {rows, inner}, at(text));
  rows->columns = std::move(columns);
  return is_not_null(column(met, text));
}

void Resolver::join_subquery(Syntax& value, Relation*& rows) {
  const Text text = value.text;
  const auto [inner, has_row] = subqueries_[number_of(value)];
  const Syntaxes correlation = correlation_of(value);
  Syntax subject = value.operands[subject_operand];
  Syntax own = value.operands[value_operand];
  Columns columns = rows->columns;

  // A string stays as it is written, since it takes the type of what it meets.
  Computed computed(algebra_);
  const bool compares = value.name != "value" && value.name != "exists";
  if (compares && subject.kind != Syntax::Kind::string)
    replace(subject, column(computed.id_for(subject), text));
  rows = computed.over(rows, at(text));

  Syntax result;
  if (value.name == "value" || has_row) {
    rows = algebra_.add(Join{JoinKind::left, correlation}, {rows, inner}, at(text));
    result = compares                 ? compare(subject, value.name, own)
             : value.name == "exists" ? boolean(true, text)
                                      : own;
    const Syntax otherwise = value.name == "value" ? null(text) : boolean(false, text);
    const Syntax& present = value.operands[has_row_operand];
    if (has_row && !is_same(present, boolean(true, text)))
      result = choice(text, {present, result, otherwise});
  } else if (!compares) {
    result = mark(rows, inner, correlation, text);
  } else {
    // With no equal row, the answer is unknown if some comparison was.
    const Syntax met =
        mark(rows, inner, with(correlation, compare(subject, value.name, own)), text);
    const Syntax met_null = mark(rows, inner, with(correlation, is_null(own)), text);
    const Syntax met_any = mark(rows, inner, correlation, text);
    result = choice(text, {met, boolean(true, text), met_null, null(text),
                           all_of({is_null(subject), met_any}), null(text), boolean(false, text)});
  }
  const ColumnId id = algebra_.new_column("subquery");
  columns.insert(id);
  rows = algebra_.project(rows, {{id, std::move(result)}}, std::move(columns), at(text));
  value = column(id, text);
}

Relation* Resolver::filter(Relation* rows, Syntax condition, const char* clause) {
  for (Syntax& term : conjuncts_of(std::move(condition))) {
    const bool is_negated = term.kind == Syntax::Kind::call && term.name == "NOT";
    Syntax& test = is_negated ? term.operands[0] : term;
    const bool is_a_join = test.kind == Syntax::Kind::subquery && test.name != "value" &&
                           !subqueries_[number_of(test)].has_row &&
                           (test.name == "exists" || !is_negated);
    const Place place = at(term.text);
    if (!is_a_join) {
      prepare(term, rows, clause);
      rows = algebra_.filter(rows, {std::move(term)}, place);
      continue;
    }
    for (Syntax& operand : test.operands) prepare(operand, rows, clause);
    Join join{is_negated ? JoinKind::anti : JoinKind::semi, correlation_of(test)};
    if (test.name != "exists") {
      join.conditions.push_back(
          compare(test.operands[subject_operand], test.name, test.operands[value_operand]));
    }
    rows = algebra_.add(std::move(join), {rows, subqueries_[number_of(test)].rows}, place);
  }
  return rows;
}

}  // namespace swell::sql
