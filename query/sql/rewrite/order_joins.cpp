#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

// A longer run of joins is ordered a part at a time.
constexpr size_t max_ordered_inputs = 64;

bool is_inner_join(Relation& relation) {
  const Join* join = relation.as<Join>();
  return join && join->kind == JoinKind::inner && !join->as_of;
}

// A tree of inner joins, as one join of many inputs.
class JoinRun {
 public:
  JoinRun(Relation& root, const Algebra::Readers& readers) : root_(root), readers_(readers) {
    take(root);
  }

  const std::vector<Relation*>& joins() const { return joins_; }

  // As a chain, whose last join is the root.
  void rebuild(Algebra& algebra) {
    Relation* joined = remove(std::ranges::max_element(inputs_, {}, [](const Relation* input) {
      return std::pair(input->live, input->live ? 0 : input->weight);
    }));
    while (!inputs_.empty()) {
      Relation* next = remove(std::ranges::max_element(
          inputs_, {}, [&](const Relation* input) { return closeness(*joined, *input); }));
      joined = algebra.add(Join{JoinKind::inner}, {joined, next},
                           joins_[joins_.size() - 1 - inputs_.size()]->place);
      for (Syntax& condition : std::exchange(conditions_, {})) {
        const bool is_due = reads_only(condition, joined->columns);
        (is_due ? joined->as<Join>()->conditions : conditions_).push_back(std::move(condition));
      }
    }
    root_.step = std::move(joined->step);
    root_.inputs = joined->inputs;
  }

 private:
  void take(Relation& join) {
    ++size_;
    for (Relation* input : join.inputs) {
      const auto is_private = [&](const Relation* below) {
        return readers_.of(below) == 1 && below->nodes() == root_.nodes();
      };
      Relation* below = input;
      while (is_private(below) && below->is_idle()) below = below->inputs[0];
      if (is_private(below) && is_inner_join(*below) && size_ < max_ordered_inputs) {
        take(*below);
      } else {
        inputs_.push_back(input);
      }
    }
    joins_.push_back(&join);
    std::ranges::copy(join.as<Join>()->conditions, std::back_inserter(conditions_));
  }

  Relation* remove(std::vector<Relation*>::iterator input) {
    Relation* removed = *input;
    inputs_.erase(input);
    return removed;
  }

  // Whether an equality ties the two, and whether an inequality does. Live inputs need the second.
  std::pair<bool, bool> closeness(const Relation& joined, const Relation& next) const {
    std::pair ties(false, false);
    for (const Syntax& condition : conditions_) {
      if (const auto turned = comparison_between(condition, joined.columns, next.columns))
        (turned->name == "=" ? ties.first : ties.second) = true;
    }
    return {ties.first, ties.second && (next.live || !ties.first)};
  }

  Relation& root_;
  const Algebra::Readers& readers_;
  size_t size_ = 1;  // The inputs that it has, with those that are yet to be listed.
  std::vector<Relation*> joins_;
  std::vector<Relation*> inputs_;  // As they were written, which settles ties.
  Syntaxes conditions_;
};

}  // namespace

void order_joins(Algebra& algebra) {
  const Algebra::Readers readers(algebra);
  const std::vector<Relation*> relations = algebra.in_flow_order();
  std::unordered_set<const Relation*> ordered;
  for (Relation* relation : std::views::reverse(relations)) {
    if (!is_inner_join(*relation) || ordered.contains(relation)) continue;
    JoinRun run(*relation, readers);
    ordered.insert(run.joins().begin(), run.joins().end());
    run.rebuild(algebra);
  }
}

}  // namespace swell::sql
