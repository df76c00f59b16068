#include "sink/file_sink.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <future>

#include "format/csv/csv_format.hpp"
#include "format/json/json_format.hpp"
#include "tests/catch.hpp"
#include "tests/sink/scratch_folder.hpp"
#include "tests/sink/writing.hpp"

namespace swell {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<Sink> open_csv(const fs::path& path, bool live, const std::string& name = "a") {
  auto sink = make_file_sink({path, make_csv_format(), live});
  open_strings(*sink, name);
  return sink;
}

void run(const fs::path& path, bool live, const std::vector<std::string>& values) {
  const auto sink = open_csv(path, live);
  write_strings(*sink, values);
  sink->close();
  sink->succeed();
}

// Makes every disk seem full past a size.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~SizeLimit() { ::setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST_CASE("a bounded query replaces the file only when it commits") {
  const ScratchFolder folder;
  const auto path = folder.write("out", "old");
  fs::permissions(path, fs::perms::owner_all);
  folder.write("out.partial", "left by a run that failed");
  const auto sink = open_csv(path, false);
  const Texts texts({"x", "y", "z"});
  const std::array columns{texts.column()};
  const std::array<uint32_t, 2> chosen{0, 2};
  sink->write({columns, Selection::of(chosen)}, {});
  sink->close();
  CHECK(folder.read("out") == "old");
  CHECK(folder.read("out.partial") == "a\nx\nz\n");
  sink->succeed();
  CHECK(folder.read("out") == "a\nx\nz\n");
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK_FALSE(fs::exists(folder / "out.partial"));
}

TEST_CASE("binding checks the names and creates nothing") {
  const ScratchFolder folder;
  const auto sink = make_file_sink({folder / "out", make_json_format()});
  CHECK_THROWS_WITH(sink->bind({{{"a"}, {"a"}}}), mentions("two columns are named 'a'"));
  sink->bind({{{"a"}}});
  CHECK(fs::is_empty(folder / "."));
}

TEST_CASE("CSV with no rows has its header") {
  const ScratchFolder folder;
  run(folder / "out", GENERATE(false, true), {});
  CHECK(folder.read("out") == "a\n");
}

TEST_CASE("a live query appends whole rows under the same header") {
  const ScratchFolder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a\nx\n"},
      {"a", "a\nx\n"},
      {"a\nw", "a\nw\nx\n"},
      {"\xEF\xBB\xBF\x61\r\nw\r\n", "\xEF\xBB\xBF\x61\r\nw\r\nx\n"}};
  for (const auto& [before, after] : cases) {
    write_strings(*open_csv(folder.write("out", before), true), {"x"});
    CHECK(folder.read("out") == after);
  }
  CHECK_THROWS_WITH(open_csv(folder.write("out", "a,b\n1,2"), true),
                    mentions("its header is 'a,b', but these rows need 'a'"));
  CHECK(folder.read("out") == "a,b\n1,2");
}

TEST_CASE("a row that a full disk cuts short is taken back") {
  const ScratchFolder folder;
  const auto sink = open_csv(folder / "out", true);
  write_strings(*sink, {"x"});
  const auto overflow = [&] {
    const SizeLimit limit(6);
    write_strings(*sink, {"too long"});
  };
  CHECK_THROWS_WITH(overflow(), mentions("/out': File too large"));
  CHECK(folder.read("out") == "a\nx\n");
}

TEST_CASE("a path that cannot be written is named, with the cause") {
  const ScratchFolder folder;
  const bool live = GENERATE(false, true);
  fs::create_symlink("loop", folder / "loop");
  CHECK_THROWS_WITH(open_csv(folder / "no/out", live),
                    mentions("no/out") && mentions("No such file"));
  CHECK_THROWS_WITH(open_csv(folder / ".", live), mentions("Is a directory"));
  CHECK_THROWS_WITH(open_csv(folder / "loop", live), mentions("symbolic links"));
  CHECK_THROWS_WITH(open_csv("/dev/full", live),
                    "cannot write '/dev/full': No space left on device");
}

TEST_CASE("a FIFO is written directly") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "fifo").c_str(), 0600) == 0);
  auto text = std::async(std::launch::async, [&] { return folder.read("fifo"); });
  run(folder / "fifo", false, {"x"});
  CHECK(text.get() == "a\nx\n");
  CHECK(fs::is_fifo(folder / "fifo"));
}

TEST_CASE("a symbolic link stays, and its target is written") {
  const ScratchFolder folder;
  fs::create_symlink("target", folder / "link");
  run(folder / "link", GENERATE(false, true), {"x"});
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(folder.read("target") == "a\nx\n");
}

TEST_CASE("a second writer of one path is refused, and harms nothing") {
  const ScratchFolder folder;
  const auto [first_live, second_live] =
      GENERATE(std::pair(false, false), std::pair(true, true), std::pair(true, false));
  const auto first = open_csv(folder / "out", first_live);
  write_strings(*first, {"x"});
  CHECK_THROWS_WITH(open_csv(folder / "out", second_live), mentions("another run or sink"));
  first->close();
  first->succeed();
  CHECK(folder.read("out") == "a\nx\n");
}

}  // namespace
}  // namespace swell
