#include "query/sql/rewrite/rewrite.hpp"

namespace swell::sql {

void rewrite(Algebra& algebra) {
  fuse_windows(algebra);
  push_filters(algebra);
  order_joins(algebra);
  find_tops(algebra);
  choose_operators(algebra);
  prune(algebra);
}

}  // namespace swell::sql
