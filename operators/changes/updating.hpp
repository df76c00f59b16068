// The updating operators. Each takes rows or changes, and gives the changes to its result. No
// change deletes a row that the operator has not inserted.
#pragma once

#include "operators/analytic/over.hpp"
#include "operators/match/pairing.hpp"

namespace swell {

struct KeyedInput {
  Schema schema;
  expr::BoundExpressions keys;
  // A key that no row has touched for so long, in event time, is dropped. That deletes no result.
  // With no keys, only a top heeds it, and drops the old rows that do not rank.
  std::optional<Duration> ttl = {};
};

// The rows that an operator makes, and its output in terms of those. Their hidden columns are the
// sign and perhaps a time, which is the latest that the operator has seen.
struct MadeRows {
  Schema schema;
  expr::BoundExpressions select;
};

// It makes the keys, and then the aggregates. Those can retract if the input has changes.
std::unique_ptr<Operator> make_updating_aggregate(const KeyedInput& input,
                                                  const std::vector<BoundAggregate>& aggregates,
                                                  const MadeRows& made);

struct KeptRanks {
  uint64_t last;
  uint64_t skipped = 0;  // So many of the first rows are not given.
  bool keeps_ties = false;
};

// It makes the input's fields, and then the rank if `made` has a field for that.
std::unique_ptr<Operator> make_updating_top(const KeyedInput& input, const Ordering& by,
                                            KeptRanks ranks, const MadeRows& made);

// It makes the input's fields, and then the result of each call.
std::unique_ptr<Operator> make_updating_over(const KeyedInput& input, const Ordering& by,
                                             const std::vector<WindowCall>& calls,
                                             const MadeRows& made);

// It makes the fields of the left side and then those of the right, with no sign if none of its
// rows can be deleted. It holds no change back. Of the right side of a mark join, only constants
// may be selected.
std::unique_ptr<Operator> make_updating_join(const Pairing& pairing, JoinKind kind,
                                             std::optional<Duration> ttl, const MadeRows& made);

// Gives each key's latest row as an insert, which stands for an upsert, or deletes the key's last
// row. With `gives_replaced`, see replaced_sign.
std::unique_ptr<Operator> make_upsert(const KeyedInput& input, bool gives_replaced);

// Gives what the changes of each wave add up to, in the order in which their rows first came.
std::unique_ptr<Operator> make_net_changes(const Schema& input);
// Gives what all the changes add up to, as plain rows, when they end.
std::unique_ptr<Operator> make_final_table(const Schema& input);

// The text for each sign, from replaced_sign up.
using SignLabels = std::array<Text, 5>;
// Leads each row with the text for its sign. A row with no sign is an insert.
std::unique_ptr<Operator> make_change_labeller(const Schema& input, const SignLabels& labels);

}  // namespace swell
