#include <array>

#include "source/file/follow_connector.hpp"
#include "source/file/glob_connector.hpp"
#include "tests/catch.hpp"
#include "tests/sink/scratch_folder.hpp"

namespace swell {
namespace {

// "a.csv@4 b.csv@0"
std::string spell_splits(const Connector& connector) {
  std::string text;
  for (const Split& split : connector.splits()) {
    text += (text.empty() ? "" : " ") + std::filesystem::path(split.name).filename().string() +
            "@" + std::to_string(split.position);
  }
  return text;
}

TEST_CASE("a glob's splits are its files") {
  const ScratchFolder folder;
  folder.write("b.csv", "12");
  folder.write("a.csv", "1234");
  const auto connector = make_glob_connector(folder / "*.csv");
  connector->discover();
  CHECK(spell_splits(*connector) == "a.csv@0 b.csv@0");
  std::array<char, 16> room{};
  for (size_t split = 0; split < 2; ++split) {
    connector->open_split(split);
    connector->read(room, never, false);
  }
  CHECK(spell_splits(*connector) == "a.csv@4 b.csv@2");
  connector->open_split(0);
  CHECK(spell_splits(*connector) == "a.csv@0 b.csv@0");
}

struct Discarding final : SplitConsumer {
  void add(std::string_view /*bytes*/) override {}
  void end() override {}
  void cut(const std::string& /*reason*/) override {}
  size_t held() const override { return 0; }
  std::string save() const override { return ""; }
  void restore(const std::string& /*saved*/) override {}
};

TEST_CASE("a followed file's splits are its generations") {
  const ScratchFolder folder;
  const auto connector = make_follow_connector(folder.write("log", "1\n2\n"));
  connector->discover();
  connector->open([](const Split& /*split*/) { return std::make_unique<Discarding>(); });
  connector->poll();
  CHECK(spell_splits(*connector) == "log@4");
  std::filesystem::rename(folder / "log", folder / "log.1");
  folder.write("log", "3\n");
  connector->poll();
  CHECK(spell_splits(*connector) == "log@4 log@2");
}

}  // namespace
}  // namespace swell
