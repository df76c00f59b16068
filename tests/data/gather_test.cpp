#include "data/gather.hpp"

#include <string>
#include <vector>

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("text of every length is compacted whole, and nothing is written past its end") {
  const uint32_t length = GENERATE(range(0U, 530U));
  std::string text;
  for (uint32_t i = 0; i < 3 * length; ++i) text += static_cast<char>(i % 251);
  const std::vector<uint32_t> offsets{0, length, 2 * length, 3 * length};
  const std::vector<uint32_t> list{0, 2};

  std::string packed(2 * length + 32, '!');
  std::vector<uint32_t> packed_offsets(3);
  gather_values({Layout::text, text.data(), nullptr, offsets.data()}, Selection::of(list),
                reinterpret_cast<std::byte*>(packed.data()), packed_offsets.data());
  CHECK(packed == text.erase(length, length) + std::string(32, '!'));
  CHECK(packed_offsets == std::vector<uint32_t>{0, length, 2 * length});
}

}  // namespace
}  // namespace swell
