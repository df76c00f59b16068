// Turns a script into relations: it follows each name to its column, and makes joins of subqueries.
// Its methods are in several files, and all may throw QueryError.
#pragma once

#include <map>
#include <unordered_map>

#include "plan/logical/logical_plan.hpp"
#include "query/sql/resolve/scope.hpp"

namespace swell::sql {

// What is known of a script's sources and sinks.
struct Surroundings {
  struct Input {
    const PlanNode* node;
    size_t index;  // In the outline.
    Schema schema;
    double weight;
  };

  struct Output {
    const LogicalSink* sink;
    size_t index;
  };

  std::map<const Table*, Input> sources;  // The one for null gives one row.
  std::map<const Table*, Output> sinks;   // The one for null is standard output.
  std::map<const View*, std::vector<NodeId>> nodes;
};

// Adds a Write for each sink. Throws QueryError, or NeedsColumn.
void resolve(const Script& script, const Surroundings& surroundings, Algebra& algebra);

// What is done with the rows of a query.
enum class Use { rows, exists, any, value };

// A query, ready to be joined to the one around it. Only a subquery has more than `rows`.
struct Block {
  Rows rows;
  Syntaxes correlation = {};  // Its conditions that read the outer query.
  // Set if it is an aggregate with no GROUP BY. That has a row even for an outer row that meets
  // none of `rows`, unless this condition says otherwise.
  std::optional<Syntax> has_row = {};
};

class Resolver {
 public:
  Resolver(const Script& script, const Surroundings& surroundings, Algebra& algebra)
      : script_(script), surroundings_(surroundings), algebra_(algebra), origin_(script.origin) {}

  void statements();

  Algebra& algebra() { return algebra_; }
  const expr::Origin& origin() const { return origin_; }
  Place at(Text text) const { return {text, home_}; }

  // expressions.cpp
  // Its subqueries, aggregates and window functions stay in it.
  Syntax value(const Syntax& written, const Scope& scope);
  // Makes a value() one that a step over `rows` can compute, and joins its subqueries to them.
  // `clause` is where it stands, for a message.
  void prepare(Syntax& value, Relation*& rows, const char* clause);
  // Nothing for null.
  std::optional<Datum> constant(const Syntax& written, DataType type, const char* what);

  // subqueries.cpp
  // Keeps the rows for which a value() is true.
  Relation* filter(Relation* rows, Syntax condition, const char* clause);

  // set_operations.cpp
  Block query(const Query& query, const Scope* outer, Use use = Use::rows);

 private:
  struct Subquery {
    Relation* rows;
    bool has_row;  // As in Block.
  };

  // inserts.cpp
  Rows rows_to_insert(const Insert& insert);

  // tables.cpp
  Rows view(const View& view);
  void define(const View& view, const Scope* outer);
  Rows table(const FromItem::Read& read, Text text);
  Rows scan(const FromItem::Read& read);
  Rows with_listed_columns(const Rows& scanned, const FromItem::Read& read);
  Rows one_row(Text text);
  Rows use_again(const Rows& rows, Text text);
  void rename(Rows& rows, const std::vector<Name>& names);

  // joins.cpp
  Rows from(const FromItem& item, const Scope* outer);
  Rows join(Rows left, const JoinItem& item, const Scope* outer);
  Rows unnest(Rows left, const FromItem& item, bool keeps_empty, const Scope* outer);
  Syntaxes merge_columns(Rows& both, const Rows& left, const Rows& right, const JoinItem& item,
                         Definitions& merged);
  Join::AsOf as_of(Join& join, const Rows& left, const Rows& right, const JoinItem& item);
  void add_alias(Rows& rows, const FromItem& item);

  // windows.cpp
  Rows windowed(const FromItem::Windowed& call, Text text, const Scope* outer);
  Window window_of(const FromItem::Windowed& call, Text text);

  // set_operations.cpp
  Rows values(const Query::Values& values, Text text, const Scope* outer);
  Rows compound(const Query::Compound& compound, const Scope* outer);
  Rows unite(std::vector<Rows> inputs, bool by_name, Text text);
  Rows compare_sets(Rows left, Rows right, const Query::SetOperation& operation);
  Rows distinct(Rows rows, Text text);

  // expressions.cpp
  Syntax window_call(Syntax function, const Syntax& over, const Scope& scope);
  WindowSpec complete_window(const WindowSpec& spec, const Scope& scope, size_t depth) const;

  // subqueries.cpp
  Syntax subquery(const Syntax& written, const Scope& scope);
  void join_subquery(Syntax& value, Relation*& rows);
  Syntax mark(Relation*& rows, Relation* inner, Syntaxes conditions, Text text);

  const Script& script_;
  const Surroundings& surroundings_;
  Algebra& algebra_;
  const expr::Origin& origin_;
  const Home* home_ = nullptr;

  // Each is made once. The first use takes its columns, and every later one gets new ids for them.
  struct Shared {
    Rows rows;
    bool is_used = false;
  };
  Rows use(Shared& shared, Text text);
  std::unordered_map<const View*, Shared> views_;
  std::map<std::pair<const Table*, std::string>, Shared> tables_;

  std::vector<Subquery> subqueries_;  // A value() numbers its subqueries by these.
  size_t copied_nodes_ = 0;  // Syntax nodes copied where aliases and named windows are used.

  friend class SelectResolver;
  // Each bound of a window, and the other one.
  std::unordered_map<ColumnId, ColumnId> other_bound_;
};

bool is_window_call(const Syntax& value);
bool is_aggregate_call(const Syntax& value);  // With no OVER.
bool is_unnest_call(const Syntax& value);

}  // namespace swell::sql
