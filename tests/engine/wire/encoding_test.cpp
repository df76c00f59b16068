#include "engine/wire/encoding.hpp"

#include <array>
#include <random>

#include "tests/catch.hpp"

namespace swell {
namespace {

struct Sample {
  std::vector<std::byte> encode(Selection rows) const {
    std::vector<std::byte> bytes(encoded_size(columns, rows));
    encode_batch(columns, rows, bytes.data());
    return bytes;
  }

  Schema schema{{{"flag", TypeId::boolean},
                 {"outer.n", TypeId::int64, {"outer", "n"}},
                 {"text", TypeId::string},
                 {"none", TypeId::null}}};
  std::array<uint8_t, 3> flags{1, 0, 1};
  std::array<int64_t, 3> numbers{10, 20, 30};
  uint8_t validity = 0b101;
  std::array<uint32_t, 4> offsets{0, 3, 3, 8};
  std::array<Column, 4> columns{{{Layout::byte, flags.data()},
                                 {Layout::int64, numbers.data(), &validity},
                                 {Layout::text, "onethree", nullptr, offsets.data()},
                                 {}}};
  Arena arena;
};

TEST_CASE_METHOD(Sample, "a schema comes back the same") {
  ByteWriter out;
  encode_schema(schema, out);
  ByteReader in(out.bytes());
  CHECK(decode_schema(in) == schema);
}

TEST_CASE_METHOD(Sample, "selected rows are compacted, and read where they lie") {
  const std::array<uint32_t, 2> list{1, 2};
  const auto bytes = encode(Selection::of(list));
  CHECK(bytes == encode(Selection::all(3).slice(1, 2)));
  ByteReader in(bytes);
  const Batch batch = decode_batch(schema.layouts(), in, arena);
  CHECK(in.remaining() == 0);
  REQUIRE(batch.size() == 2);
  CHECK(batch.columns[0].values == &bytes[8]);
  CHECK_FALSE(batch.columns[1].has_value(0));
  CHECK(batch.columns[1].as<int64_t>()[1] == 30);
  CHECK(batch.columns[2].text(1) == "three");
}

TEST_CASE_METHOD(Sample, "a batch that is sent in place has the same bytes as a copy") {
  std::vector<std::byte> joined;
  for (const Bytes piece : encode_in_place({columns, Selection::all(3), 0, {}}, arena)) {
    joined.insert(joined.end(), piece.begin(), piece.end());
  }
  CHECK(joined == encode(Selection::all(3)));
}

TEST_CASE_METHOD(Sample, "a damaged batch is refused, or else lies wholly within its bytes") {
  std::mt19937 random(1);
  size_t refused = 0;
  for (int round = 0; round < 5000; ++round) {
    auto bytes = encode(Selection::all(3));
    bytes[random() % bytes.size()] = static_cast<std::byte>(random());
    if (round % 4 == 0) bytes.resize(random() % bytes.size());
    try {
      ByteReader in(bytes);
      const Batch batch = decode_batch(schema.layouts(), in, arena);
      for (size_t row = 0; row < batch.size(); ++row) {
        const auto text = std::as_bytes(std::span(batch.columns[2].text(row)));
        REQUIRE(text.data() >= bytes.data());
        REQUIRE(text.data() + text.size() <= bytes.data() + bytes.size());
      }
    } catch (const Malformed&) {
      ++refused;
    }
    arena.seal();
  }
  CHECK(refused > 1250);
}

}  // namespace
}  // namespace swell
