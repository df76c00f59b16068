#include <algorithm>
#include <ranges>

#include "data/match.hpp"
#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

// Past so many, conditions stay where they are, so that a long chain of views plans in linear time.
constexpr size_t max_moving_conditions = 1024;
constexpr size_t max_conditions_into_a_view = 32;

struct Condition {
  Syntax test;
  Place place;
};
using Conditions = std::vector<Condition>;  // In the order in which they are tested.

// Such a condition may rely on the steps before it to have dropped the rows that it cannot take.
bool may_fail(const Syntax& test) {
  return has_node(test, [](const Syntax& node) {
    const bool converts = node.kind == Syntax::Kind::cast ||
                          (node.kind == Syntax::Kind::call &&
                           (node.name == "strptime" || node.name == "error" ||
                            node.name.starts_with(expr::Externals::function_prefix)));
    return converts && (node.name == "error" || !ids_in(node).empty());
  });
}

// In the forms in which a join finds its keys and its bounds.
void add_to_join(Syntax test, Syntaxes& conditions) {
  const Syntaxes& operands = test.operands;
  if (test.kind == Syntax::Kind::between) {
    conditions.push_back(compare(operands[0], ">=", operands[1]));
    conditions.push_back(compare(operands[0], "<=", operands[2]));
  } else if (test.kind == Syntax::Kind::call && test.name == "NOT" &&
             operands[0].kind == Syntax::Kind::is_distinct && id_of(operands[0].operands[0]) &&
             id_of(operands[0].operands[1])) {
    conditions.push_back(is_not_distinct(operands[0].operands[0], operands[0].operands[1]));
  } else {
    conditions.push_back(std::move(test));
  }
}

// The columns on which a condition may be tested before the step, or nothing if none may.
std::optional<Columns> columns_passed(const Relation& relation, bool saves_state) {
  using Passed = std::optional<Columns>;
  const auto of_keys = [&](const auto& step) {
    return saves_state && !step.calls.empty() ? Passed()
                                              : Passed({step.keys.begin(), step.keys.end()});
  };
  return match(
      relation.step, [](const Scan&) { return Passed(); }, [](const Limit&) { return Passed(); },
      [](const Union&) { return Passed(); },
      [&](const Aggregate& step) { return step.keys.empty() ? Passed() : of_keys(step); },
      [&](const Over& step) { return of_keys(step); },
      [&](const Join& step) {
        return step.kind == JoinKind::full ? Passed() : Passed(relation.inputs[0]->columns);
      },
      [&](const auto&) { return Passed(relation.inputs[0]->columns); });
}

class FilterPusher {
 public:
  FilterPusher(Algebra& algebra, bool saves_state)
      : algebra_(algebra), readers_(algebra), saves_state_(saves_state) {}

  // Each relation is visited after all of its readers.
  void run() {
    const std::vector<Relation*> relations = algebra_.in_flow_order();
    for (Relation* relation : std::views::reverse(relations)) visit(*relation);
  }

 private:
  void visit(Relation& relation) {
    Conditions moving = std::move(arriving_[&relation]);
    if (auto* filter = relation.as<Filter>()) {
      Conditions own;
      for (Syntax& test : filter->conditions) own.push_back({std::move(test), relation.place});
      moving.insert(moving.begin(), own.begin(), own.end());
      relation.make_idle();
    }
    if (auto* join = relation.as<Join>(); join && !join->as_of)
      return visit_join(relation, std::move(moving));
    if (!relation.inputs.empty()) send(std::move(moving), relation.inputs[0]);
  }

  static bool absorbs_conditions(Relation& relation) {
    const Join* join = relation.as<Join>();
    return join && join->kind == JoinKind::inner && !join->as_of;
  }

  void visit_join(Relation& relation, Conditions from_above) {
    Join& join = *relation.as<Join>();
    Conditions own;
    for (Syntax& test : std::exchange(join.conditions, {}))
      own.push_back({std::move(test), relation.place});
    if (absorbs_conditions(relation))
      std::ranges::move(std::exchange(from_above, {}), std::back_inserter(own));
    std::array<Conditions, 2> sent{std::move(from_above), {}};
    for (Condition& condition : own) {
      const auto goes_to = [&](Port side) {
        return !gives_unmatched(join.kind, side) && !may_fail(condition.test) &&
               reads_only(condition.test, relation.inputs[side]->columns);
      };
      if (goes_to(left_side) || goes_to(right_side)) {
        sent[goes_to(left_side) ? left_side : right_side].push_back(std::move(condition));
      } else {
        add_to_join(std::move(condition.test), join.conditions);
      }
    }
    for (const Port side : {left_side, right_side})
      send(std::move(sent[side]), relation.inputs[side]);
  }

  // Conditions that cannot pass `input` become filters in its place.
  void send(Conditions conditions, Relation*& input) {
    if (conditions.empty()) return;
    Relation& next = *input;
    const bool is_open = readers_.of(&next) == 1 &&
                         conditions.size() <= (next.as<Compute>() ? max_conditions_into_a_view
                                                                  : max_moving_conditions);
    const auto passed =
        absorbs_conditions(next) ? next.columns : columns_passed(next, saves_state_);
    const bool drops_rows =
        !next.as<Compute>() && !next.as<Filter>() && !next.as<Sort>() && !absorbs_conditions(next);
    Conditions held;
    for (Condition& condition : conditions) {
      const std::vector<NodeId>& nodes = condition.place.home->nodes;
      const bool passes = is_open && passed && reads_only(condition.test, *passed) &&
                          (nodes.empty() || nodes == next.nodes()) &&
                          ((held.empty() && !drops_rows) || !may_fail(condition.test));
      // It stays on the nodes where it would have run.
      if (passes && nodes != next.nodes()) condition.place.home = next.place.home;
      (passes ? arriving_[&next] : held).push_back(std::move(condition));
    }
    for (auto first = held.begin(); first != held.end();) {
      const Place place = first->place;
      Syntaxes tests;
      for (; first != held.end() && first->place.home->nodes == place.home->nodes; ++first)
        tests.push_back(std::move(first->test));
      input = algebra_.filter(input, std::move(tests), place);
    }
  }

  Algebra& algebra_;
  const Algebra::Readers readers_;
  bool saves_state_;
  // The conditions that have passed each relation.
  std::unordered_map<const Relation*, Conditions> arriving_;
};

}  // namespace

void push_filters(Algebra& algebra, bool saves_state) { FilterPusher(algebra, saves_state).run(); }

}  // namespace swell::sql
