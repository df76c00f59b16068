#include "engine/wire/packer.hpp"

#include <numeric>

#include "engine/wire/encoding.hpp"
#include "tests/catch.hpp"

namespace swell {
namespace {

// Twenty batches of four numbers, as they would arrive in one frame.
struct Arrived {
  Arrived() {
    out.connect(lane);
    for (int64_t first = 0; first < 80; first += 4) {
      const std::array<int64_t, 4> numbers{first, first + 1, first + 2, first + 3};
      const Column column{Layout::int64, numbers.data()};
      encode_batch({&column, 1}, Selection::all(4), &frame.at(first * 10));
    }
    for (ByteReader in(frame); in.remaining() > 0;)
      batches.push_back(decode_batch(schema.layouts(), in, arena));
  }

  // Packs the batches, and reads the numbers back.
  std::vector<int64_t> send(bool coalesce = true) {
    Packer packer(1024, coalesce, out);
    for (const Batch& batch : batches) packer.pack(batch);
    packer.flush();
    out.publish();
    std::vector<int64_t> numbers;
    while (lane.has_item()) {
      for (ByteReader in(sent.emplace_back(lane.pop()).body); in.remaining() > 0;) {
        const Batch batch = decode_batch(schema.layouts(), in, arena);
        std::copy_n(batch.columns[0].as<int64_t>(), batch.size(), std::back_inserter(numbers));
      }
    }
    return numbers;
  }

  Schema schema{{{"n", TypeId::int64}}};
  alignas(8) std::array<std::byte, 800> frame{};
  Arena arena;
  std::vector<Batch> batches;
  Doorbell bell;
  Lane<Frame> lane{"", {}, bell, bell};
  Outlet<Frame> out;
  std::vector<Frame> sent;
};

TEST_CASE_METHOD(Arrived, "small batches that pass whole go on from the frame that they came in") {
  std::vector<int64_t> expected(80);
  std::iota(expected.begin(), expected.end(), 0);
  SECTION("all of them") {
    CHECK(send() == expected);
    REQUIRE(sent.size() == 1);
    CHECK(sent[0].body.data() == frame.data());
  }
  SECTION("in order, around one that lost a row") {
    batches[10].rows.count = 3;
    expected.erase(expected.begin() + 43);
    CHECK(send() == expected);
    CHECK(sent.size() == 3);
  }
  SECTION("but not one whose columns were replaced") {
    batches[1].columns = batches[0].columns;
    std::iota(expected.begin() + 4, expected.begin() + 8, 0);
    CHECK(send() == expected);
  }
  SECTION("and each in a frame of its own without coalescing") {
    CHECK(send(false) == expected);
    CHECK(sent.size() == 20);
  }
}

}  // namespace
}  // namespace swell
