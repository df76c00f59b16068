#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

void rewrite(Algebra& algebra, bool saves_state) {
  fuse_windows(algebra);
  push_filters(algebra, saves_state);
  order_joins(algebra);
  find_tops(algebra);
  choose_operators(algebra);
  prune(algebra);
}

}  // namespace swell::sql
