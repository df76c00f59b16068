// Sends each row to the first route whose condition is true of it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

struct Route {
  std::string name;
  std::string where;
};

// The outputs are the routes in order, then one for the rows that match none. A condition is not
// evaluated on a row that an earlier route took. Throws QueryError.
std::unique_ptr<Operator> make_route(const std::vector<Route>& routes);

}  // namespace swell
