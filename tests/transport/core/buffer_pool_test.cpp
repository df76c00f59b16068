#include "transport/core/buffer_pool.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("a pool hands out its warmest buffer, once its last lease has gone") {
  BufferPool pool;
  Buffer cold = pool.take(1000);
  Buffer warm = pool.take(1000);
  const std::byte* const warm_bytes = warm.bytes().data();
  Lease copy = warm.lease();
  cold = warm = {};
  CHECK(pool.take(1000).bytes().data() != warm_bytes);
  copy = {};
  CHECK(pool.take(1000).bytes().data() == warm_bytes);
}

TEST_CASE("a buffer keeps what it was given until it is released, even after its pool has gone") {
  const Buffer kept = BufferPool().take(1);
  Buffer keeper = BufferPool().take(1);
  keeper.keep(kept.lease());
  CHECK_FALSE(kept.lease().sole());
  keeper = {};
  CHECK(kept.lease().sole());
}

}  // namespace
}  // namespace swell
