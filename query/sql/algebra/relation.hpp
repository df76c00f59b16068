// A script as relational algebra: a graph of relations, each of which is one step from its inputs.
// Names are gone, and types are yet to come. A relation that two others read is computed once.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <variant>

#include "engine/graph/graph.hpp"
#include "format/table/changing_table.hpp"
#include "operators/match/pairing.hpp"
#include "query/sql/algebra/terms.hpp"

namespace swell::sql {

struct Definition {
  ColumnId id;
  Syntax value;
};
using Definitions = std::vector<Definition>;

struct OrderKey {
  ColumnId column;
  SortOrder order;

  bool operator==(const OrderKey&) const = default;
};
using OrderKeys = std::vector<OrderKey>;
using KeyColumns = std::vector<ColumnId>;

// The steps. Each passes on the columns of its inputs and adds those that it defines, but for
// Aggregate and Union. A member that choose_operators() sets says so.

struct Scan {
  size_t source;  // Among the plan nodes of the script's outline.
  Port port = 0;
  std::vector<std::pair<ColumnId, std::string>> fields = {};
  bool is_timed = false;
  std::optional<ColumnId> time = {};
  bool has_changes = false;
  bool has_watermarks = false;     // The source does, even if this stream of it has no times.
  bool has_other_streams = false;  // It is the late rows or the errors of a table.
};

struct Filter {
  Syntaxes conditions;
};

struct Compute {
  Definitions definitions;
};

struct Unnest {
  Definitions lists;  // Each defines its item.
  std::optional<ColumnId> index = {};
  bool keeps_empty = false;
};

// Gives each row with each of its windows.
struct AssignWindows {
  Window window;
  Syntax time;  // A column.
  ColumnId start;
  ColumnId end;
  KeyColumns keys = {};  // Only sessions have keys.
};

// Makes a column the event time.
struct Retime {
  Syntax time;                        // A column.
  bool keeps_nulls = false;           // Such a row then gets the earliest time that there is.
  std::optional<Duration> lead = {};  // Chosen. See make_retime().
  Duration spread = {};  // Chosen: the most by which a row's time moves further than `lead`.
  std::optional<AssignWindows> fused = {};  // Whose place it has taken, for an aggregate above.
};

struct Aggregate {
  KeyColumns keys;
  Definitions calls = {};
  // Chosen. The columns that are bounds of the window are then no longer keys.
  Window window = {};
  Columns starts = {};
  Columns ends = {};
};

struct Over {
  KeyColumns keys;
  OrderKeys order;
  Definitions calls;
  bool by_time = false;       // Chosen. `order` then follows the time.
  bool has_time_key = false;  // Chosen. New partitions then come for ever.
};

struct Top {
  KeyColumns keys;
  OrderKeys order;
  uint64_t limit;
  bool keeps_ties = false;
  std::optional<ColumnId> rank = {};
  Window window = {};    // Chosen.
  uint64_t skipped = 0;  // Chosen, in an updating top: the OFFSET of the limit that it serves.
};

// Keeps the first row of each key.
struct Dedup {
  KeyColumns keys;
};

struct Limit {
  uint64_t offset;
  uint64_t rows;
};

struct Sort {
  OrderKeys order;                  // Empty for event time.
  std::optional<Limit> limit = {};  // The limit that follows the sort.
};

// Waits for the end of some changes, and gives the table that they add up to.
struct Settle {};

struct Join {
  // A left row meets the nearest right row for which `left symbol right` holds. With no `right`,
  // that is the right row's event time.
  struct AsOf {
    Syntax left;
    std::string symbol;
    std::optional<Syntax> right;
  };
  // Bounds on the right row's time minus the left row's.
  struct Bounds {
    Duration from;
    Duration to;
  };

  JoinKind kind;  // Never `right`.
  Syntaxes conditions = {};
  std::optional<AsOf> as_of = {};
  // Chosen, and at most one of them.
  bool is_lookup = false;
  std::optional<Bounds> bounds = {};
  std::optional<Window> window = {};
};

struct Union {
  KeyColumns outputs;
  std::vector<KeyColumns> sources;  // For each input, the column that feeds each output.
};

struct Write {
  struct Output {
    std::string name;
    Syntax value;  // A column, or a nested object of columns.
  };

  size_t sink;  // Among the plan nodes of the script's outline.
  std::vector<Output> outputs;
  bool emits_changes = false;
  std::optional<TableOrder> order = {};  // Set if the sink may show a table, and then chosen.
};

using Step = std::variant<Scan, Filter, Compute, Unnest, AssignWindows, Retime, Aggregate, Over,
                          Top, Dedup, Sort, Limit, Settle, Join, Union, Write>;

// The table, view or statement that a relation is a part of.
struct Home {
  std::string name;
  std::vector<NodeId> nodes = {};
};

// Where in the script a relation comes from.
struct Place {
  Text text;
  const Home* home;
};

struct Relation {
  Step step;
  std::vector<Relation*> inputs;
  Place place;
  Columns columns = {};  // The columns that the relation gives. It may leave some out.
  double weight = 0;     // A guess at its size, in bytes.
  bool live = false;
  bool updates = false;  // Chosen: the step is an updating operator.
  bool streams = false;  // Chosen: it is live, or its changes are asked for.
  size_t number = 0;     // Among all the relations of its script.

  template <class SomeStep>
  SomeStep* as() {
    return std::get_if<SomeStep>(&step);
  }
  // It only passes on rows. Passes turn a step into that, since its readers point at it.
  bool is_idle() const {
    const auto* compute = std::get_if<Compute>(&step);
    return compute && compute->definitions.empty();
  }
  void make_idle() { step = Compute(); }
  const std::vector<NodeId>& nodes() const { return place.home->nodes; }
};

Columns defined_by(const Step& step);
Columns read_by(const Step& step);

// Owns the relations. Passes walk them in loops, since a script may chain thousands of views.
class Algebra {
 public:
  explicit Algebra(expr::Origin origin) : origin_(std::move(origin)) {}
  Algebra(const Algebra&) = delete;

  const expr::Origin& origin() const { return origin_; }

  // `name` is only for a reader of the plan.
  ColumnId new_column(std::string name);
  const std::string& name_of(ColumnId id) const { return names_[id]; }
  void rename(ColumnId id, std::string name) { names_[id] = std::move(name); }
  const Home* new_home(Home home) { return &homes_.emplace_back(std::move(home)); }

  // Throws QueryError past the limit on a script's size.
  Relation* add(Step step, std::vector<Relation*> inputs, Place place);
  // These give the input itself if they have nothing to do.
  Relation* filter(Relation* input, Syntaxes conditions, Place place);
  Relation* compute(Relation* input, Definitions definitions, Place place);
  // Gives only `columns`.
  Relation* project(Relation* input, Definitions definitions, Columns columns, Place place);

  // All that the Write steps need, each after its inputs.
  std::vector<Relation*> in_flow_order() const;
  // For each of those, the number of inputs that it is.
  class Readers {
   public:
    explicit Readers(const Algebra& algebra);
    // 0 for a relation that was added later.
    size_t of(const Relation* relation) const {
      return relation->number < counts_.size() ? counts_[relation->number] : 0;
    }

   private:
    std::vector<size_t> counts_;
  };

 private:
  expr::Origin origin_;
  std::deque<Relation> relations_;
  std::vector<Relation*> writes_;
  std::deque<Home> homes_;
  std::deque<std::string> names_;
};

// Gathers the values that one Compute step is to define, each once.
class Computed {
 public:
  explicit Computed(Algebra& algebra) : algebra_(algebra) {}

  // A value that is a column needs no definition. By default a new one is named by its text.
  ColumnId id_for(const Syntax& value, const std::string& name = "");
  Relation* over(Relation* input, Place place) {
    return algebra_.compute(input, std::exchange(definitions_, {}), place);
  }

 private:
  Algebra& algebra_;
  Definitions definitions_;
};

}  // namespace swell::sql
