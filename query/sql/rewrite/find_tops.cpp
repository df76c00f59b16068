#include <algorithm>

#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

namespace {

struct LastRank {
  int64_t rank;
  bool is_all_it_says;
};

// The greatest value of the column that can meet the condition.
std::optional<LastRank> last_rank_in(const Syntax& condition, ColumnId rank) {
  const Syntaxes& operands = condition.operands;
  const bool is_between = condition.kind == Syntax::Kind::between;
  if (!is_between && condition.kind != Syntax::Kind::comparison) return std::nullopt;
  const bool is_turned = !is_between && id_of(operands[1]) == rank;
  const Syntax& bound = is_turned ? operands[0] : operands.back();
  if (id_of(operands[is_turned ? 1 : 0]) != rank || bound.kind != Syntax::Kind::integer)
    return std::nullopt;
  const int64_t number = std::get<int64_t>(bound.value);
  const std::string symbol = is_between  ? "="
                             : is_turned ? mirrored(condition.name)
                                         : condition.name;
  if (number < (symbol == "<" ? 2 : 1) || number > UINT32_MAX) return std::nullopt;
  if (symbol == "=") return LastRank{number, number == 1 && !is_between};
  if (symbol != "<" && symbol != "<=") return std::nullopt;
  return LastRank{symbol == "<" ? number - 1 : number, true};
}

void keep_first_ranks(Relation& filter, Relation& ranking) {
  const Over& over = *ranking.as<Over>();
  const auto& [rank, call] = over.calls[0];
  if (over.calls.size() > 1 || call.operands.size() > 1 ||
      (call.name != "row_number" && (call.name != "rank" || over.order.empty())))
    return;
  Syntaxes& conditions = filter.as<Filter>()->conditions;
  for (auto condition = conditions.begin(); condition != conditions.end(); ++condition) {
    const auto last = last_rank_in(*condition, rank);
    if (!last) continue;
    ranking.step =
        Top{over.keys, over.order, static_cast<uint64_t>(last->rank), call.name == "rank", rank};
    if (last->is_all_it_says) conditions.erase(condition);
    if (conditions.empty()) filter.make_idle();
    return;
  }
}

}  // namespace

void find_tops(Algebra& algebra) {
  const Algebra::Readers readers(algebra);
  for (Relation* relation : algebra.in_flow_order()) {
    const Limit* limit = relation->as<Limit>();
    if (!limit && !relation->as<Filter>()) continue;
    Relation* below = relation->inputs[0];
    while (readers.of(below) == 1 && below->as<Compute>()) below = below->inputs[0];
    if (readers.of(below) > 1) continue;
    if (limit && below->as<Sort>()) below->as<Sort>()->limit = *limit;
    if (!limit && below->as<Over>()) keep_first_ranks(*relation, *below);
  }
}

}  // namespace swell::sql
