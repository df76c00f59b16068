// Turns relations into plan nodes, in which columns have names again. Its methods are in several
// files, and all may throw QueryError.
#pragma once

#include "plan/logical/logical_plan.hpp"
#include "plan/operators/updating.hpp"
#include "query/sql/algebra/relation.hpp"
#include "query/sql/algebra/unique_names.hpp"

namespace swell::sql {

// `outline` has the script's sources and then its sinks. `root` is that of the script's document.
LogicalPlan lower(const Algebra& algebra, const LogicalPlan& outline, const Setting& root);

class Lowering {
 public:
  Lowering(const Algebra& algebra, const LogicalPlan& outline, const Setting& root);

  void visit(const Relation& relation);
  LogicalPlan finish() &&;

 private:
  // A relation, as a stream and the way to make each of its columns from that stream's fields. So a
  // Compute step becomes a map only where something needs its results.
  struct Lowered {
    StreamRef stream;
    std::vector<std::string> fields;
    std::map<ColumnId, Syntax> values;
    std::vector<NodeId> nodes = {};  // If the script names those that the stream is on.
    bool is_updating = false;        // A later row of its input may change a row of it.
    bool is_merged = false;          // It has changes, of which no two in one wave cancel out.
  };
  // The fields that an operator is being given.
  struct Outputs {
    UniqueNames names;
    Lowered lowered;
  };
  // What a reader of the plan is told of an operator.
  struct Description {
    std::string type;
    std::string detail;
    std::string keeps = {};
    std::string hint = {};  // If what it keeps can only grow.
    bool is_updating = false;
  };

  // lowering.cpp
  // Each value of these is a field.
  const Lowered& settled(const Relation& relation);
  const Lowered& narrowed(const Relation& relation);
  // The relation with just these fields, in this order.
  StreamRef exactly(const Relation& relation, const std::vector<Selected>& items);
  void add_map(const Relation& relation);
  void add_operator(const Relation& relation, std::vector<StreamRef> inputs,
                    LogicalOperatorPtr logical, const Description& description, Lowered& result);
  // The operator reads the relation's inputs.
  Lowered add_operator(const Relation& relation, LogicalOperatorPtr logical,
                       const Description& description, Lowered result);

  std::string add_field(Outputs& outputs, ColumnId id) const;
  Selected select(Outputs& outputs, ColumnId id, Syntax value) const;
  // An item for each column that the relation needs from its input.
  std::vector<Selected> passed_on(const Relation& relation, const Lowered& input,
                                  Outputs& outputs) const;
  static bool keeps_every_field(const Lowered& input, const std::vector<Selected>& items);
  static Syntax named(Syntax value, const Lowered& input);
  static std::string spell_items(const std::vector<Selected>& items);

  // row_steps.cpp
  Lowered lower(const Relation& relation, const Scan& scan);
  Lowered lower(const Relation& relation, const Filter& filter);
  Lowered lower(const Relation& relation, const Compute& compute);
  Lowered lower(const Relation& relation, const Unnest& unnest);
  Lowered lower(const Relation& relation, const AssignWindows& windows);
  Lowered lower(const Relation& relation, const Retime& retime);
  Lowered lower(const Relation& relation, const Limit& limit);
  Lowered lower(const Relation& relation, const Union& united);
  Lowered lower(const Relation& relation, const Write& write);
  const Lowered& ready_for(const Relation& relation);

  // stateful_steps.cpp
  Lowered lower(const Relation& relation, const Aggregate& aggregate);
  Lowered lower(const Relation& relation, const Over& over);
  Lowered lower(const Relation& relation, const Top& top);
  Lowered lower(const Relation& relation, const Dedup& dedup);
  Lowered lower(const Relation& relation, const Sort& sort);
  Lowered lower(const Relation& relation, const Settle& settle);
  Lowered lower(const Relation& relation, const Join& join);

  const Algebra& algebra_;
  const expr::Origin& origin_;
  const LogicalPlan& outline_;
  const Setting& root_;
  const Algebra::Readers readers_;
  const Ttl ttl_;
  LogicalPlan plan_;
  std::vector<PlanNode> sinks_;
  UniqueNames node_names_;
  std::unordered_map<const Relation*, Lowered> lowered_;
};

// A field, by its exact name.
inline Syntax field(std::string name, Text text) {
  return {Syntax::Kind::column, text, std::move(name)};
}

inline bool is_field(const Syntax& value) {
  return value.kind == Syntax::Kind::column && value.value.index() == 0;
}

}  // namespace swell::sql
