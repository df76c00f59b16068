// The operators that share out the input of an operator with several copies, and that bring the
// outputs of those copies together.
#pragma once

#include <memory>
#include <vector>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"

namespace swell {

struct Partitions {
  size_t count;
  // The rows are already one of so many partitions by the same keys, as when a node's share is
  // partitioned again among its workers.
  size_t earlier = 1;
  // A row whose key cannot be computed goes to the first partition, for that copy to judge.
  bool passes_bad_rows = false;
};

// Has an input for each list of keys. Rows with equal keys go to the same partition, whichever
// input they came from, and leave on the output `partition * inputs + input`.
std::unique_ptr<Operator> make_hash_partitioner(const std::vector<expr::BoundExpressions>& keys,
                                                Partitions partitions);

// Gives each batch to the next output in turn.
std::unique_ptr<Operator> make_round_robin(size_t outputs);

// Passes on the batches of inputs that all have the same columns, as they come.
std::unique_ptr<Operator> make_merger();

// The top half of a hash is read as a fraction. Multiplying it by `earlier` drops the part of it
// that chose the earlier partition. A host's own checkpoint folder holds the keys that this gave
// its node, so the result may never change.
constexpr size_t partition_of(uint64_t hash, size_t count, size_t earlier) {
  return static_cast<uint32_t>((hash >> 32) * earlier) * count >> 32;
}

}  // namespace swell
