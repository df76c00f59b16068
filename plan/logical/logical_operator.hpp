// An operator as a query describes it, with its expressions parsed; and what binding it to the
// schemas of its inputs gives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/time_wait.hpp"
#include "engine/graph/operator.hpp"
#include "plan/logical/column_use.hpp"
#include "plan/logical/logical_source.hpp"

namespace swell {

// How an operator's input may be shared among several copies of it.
enum class Partitioning {
  single,  // One copy must see every row.
  any,     // Any copy can take any row.
  by_key,  // Rows with equal keys must meet in one copy.
};

// What is known of an operator whatever its inputs' columns are. Placement goes by these alone, so
// an operator that is fed by a live source can be placed before that source's columns are known.
struct OperatorTraits {
  Partitioning partitioning = Partitioning::single;
  bool has_state = false;
  bool expands = false;      // One batch may give any number of rows, a piece at a time.
  bool can_split = false;    // Into a partial and a final phase. See Binding::split.
  bool needs_order = false;  // Which rows it gives depends on the order of the rows that it takes.
  bool sorts = false;        // The order of its rows is its purpose.
  bool finishes = false;     // Its output may end before its input does.

  // What becomes of the order of its rows if workers each take some of its keys.
  enum class Order {
    unspecified,  // It has none to lose.
    by_time,      // It emits in order of time and only on watermarks, so a merge restores that.
    by_arrival,   // No merge could restore it, so workers do not share the operator.
  } order = Order::unspecified;

  // What it does with a stream of changes. See HiddenColumn::sign.
  enum class Changes {
    refused,
    passed,    // Its output has changes if an input does.
    given,     // Its output has changes in any case.
    consumed,  // Its output has none.
  } changes = Changes::refused;

  bool holds_changes = false;  // See ChangeHolder.
  bool expires_keys = false;   // See KeyExpirer.
  TimeWait waits = {};         // For its state, or by moving the times of rows.

  // Its outputs are NAME.SUFFIX for each of these, and plain NAME for an empty one.
  std::vector<std::string> outputs = {""};
  bool has_late_output = false;  // NAME.late, after the others.
  bool skips_bad_rows = false;   // They leave on NAME.errors, which is last, and is in no Binding.
  bool sheds = false;            // The rows that it does not pass on are counted as shed.
  // If it gives no row before its input ends: what to do instead on a live input.
  std::string needs_an_end = {};

  // Set if only the operator's own nodes can tell the fields of its one output, as with a user's
  // code. They then tell the others, as they do for a source, and bind() gives no fields.
  std::function<Schema(const Schema& input)> find_output = {};

  bool awaits_table = false;  // Each copy reads all of its last input before any of the first.
  std::optional<LogicalSource> table = {};  // Its key `table`, if that input is its own.
  bool refuses_checkpoints = false;         // It has state that it cannot save.
};

// The traits of an operator whose results for a row depend on nothing but that row.
inline OperatorTraits row_by_row_traits(bool expands = false) {
  return {.partitioning = Partitioning::any,
          .expands = expands,
          .changes = OperatorTraits::Changes::passed};
}

// The schemas of a part's streams, once columns have been pruned.
struct PortSchemas {
  std::vector<Schema> inputs;
  std::vector<Schema> outputs;
};

struct SplitBinding;

struct Binding {
  std::vector<Schema> outputs;
  // Called for each copy, on any thread.
  std::function<std::unique_ptr<Operator>(const PortSchemas&)> make;
  // Without it, every column of every input counts as read.
  std::optional<ColumnUse> use = {};
  // For each input, under Partitioning::by_key. The inputs' keys have the same types.
  std::vector<expr::BoundExpressions> partition_keys = {};
  std::shared_ptr<const SplitBinding> split = {};
  std::optional<expr::BoundExpression> condition = {};  // Only a filter has one.
};

// The partial phase has the operator's input and late output. The final phase reads the partial
// phase's first output, and has the operator's other outputs.
struct SplitBinding {
  Binding partial;
  Binding final;
};

class LogicalOperator {
 public:
  virtual ~LogicalOperator() = default;

  virtual OperatorTraits traits() const = 0;
  // Throws QueryError.
  virtual Binding bind(std::span<const Schema> inputs) const = 0;
};

}  // namespace swell
