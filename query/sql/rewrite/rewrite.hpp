// The passes that turn the relations of a script, as it was written, into those that are run.
#pragma once

#include "query/sql/algebra/relation.hpp"

namespace swell::sql {

// Runs the passes below, in their order. Throws QueryError.
void rewrite(Algebra& algebra, bool saves_state);

// Hands HOP and SESSION to the aggregate that groups by them, so that no row is copied.
void fuse_windows(Algebra& algebra);
// Tests each condition as early as gives the same rows. If the query `saves_state`, a condition on
// computed groups stays after them, so that they are still whole when the condition is edited.
void push_filters(Algebra& algebra, bool saves_state);
// Starts each run of inner joins at its live or its largest input, and avoids cross products.
void order_joins(Algebra& algebra);
// Finds the rankings and sorts of which only the first rows are wanted.
void find_tops(Algebra& algebra);
// Has each step go by event time where it can, so that it keeps the least. Any other step that
// must not wait for the end of its input becomes an updating one.
void choose_operators(Algebra& algebra);
// Drops what nothing reads. The columns of each relation are then those that its readers need.
void prune(Algebra& algebra);

}  // namespace swell::sql
