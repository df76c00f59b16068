#include <sys/ioctl.h>
#include <sys/stat.h>

#include <future>
#include <thread>

#include "format/bytes/read_buffer.hpp"
#include "source/stdin_source.hpp"
#include "tests/format/reading.hpp"
#include "tests/sink/redirection.hpp"

namespace swell {
namespace {

// A source on standard input, which is a pipe that the test writes.
struct Piped {
  explicit Piped(const ReadOptions& options = {"in"})
      : source(make_stdin_source(with_candidates(options))) {}

  std::string pull() const { return spell(std::get<Batch>(source->pull({}))); }

  int unread_bytes() const {
    int bytes = 0;
    ::ioctl(pipe.reader.get(), FIONREAD, &bytes);
    return bytes;
  }

  Pipe pipe;
  Redirection redirection{STDIN_FILENO, pipe.reader};
  std::unique_ptr<Scanner> source;
};

ReadOptions listing_a() {
  return {.name = "in", .columns = {{"a", TypeId::int64}}, .infer = false};
}

// Enough copies of `row` to fill the sample, each padded with spaces so that few are needed.
constexpr size_t sample_rows = 512;
std::string fill_sample(std::string row) {
  row.resize(sample_bytes / sample_rows, ' ');
  return repeat(row + "\n", sample_rows);
}

TEST_CASE("the format comes from the option, else the extension, else the content") {
  CHECK(read_file("in.txt", "\n {\"a\":1}").schema == "a:int64");
  CHECK(read_file("in.txt", "a\n1").schema == "a:int64");
  CHECK(read_file("in.CSV", "[a]\n1").schema == "[a]:int64");
  CHECK(read_file("in.json", "[a]\n1", {.format = make_csv_format()}).schema == "[a]:int64");
}

TEST_CASE("a path that cannot be read is a fault of the query") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& name) {
    return read_all(*file_source(folder / name, listing_a())).refusal;
  };
  CHECK_THAT(refusal("no.csv"), mentions("in.path: ") && mentions("no.csv': No such file"));
  CHECK_THAT(refusal("*.csv"), mentions("no file matches"));
  CHECK_THAT(refusal("."), mentions("Is a directory"));
}

TEST_CASE("after the sample, a value must fit the type that was inferred", "[large]") {
  const std::string text = "e,n\n" + fill_sample(",1") + "x,2\n";
  for (const auto& [value, type] : {std::pair{"2.5", "float64"}, {"007", "string"}}) {
    const Reading reading = read_file("in.csv", text + "y," + value);
    CHECK(reading.schema == "e:string n:int64");
    CHECK(reading.rows == repeat("[~|1]", sample_rows) + "[x|2]");
    CHECK_THAT(reading.bad_row, mentions("line 515: column 'n': '" + std::string(value)) &&
                                    mentions(R"({"n": ")" + std::string(type)));
  }
}

TEST_CASE("a key that is first seen after the sample gets one warning") {
  const Reading reading =
      read_file("in.jsonl", fill_sample(R"({"e":null,"n":1})") +
                                repeat("{\"e\":[],\"late\":2}\n", 2) + R"({"n":"x"})");
  CHECK(reading.schema == "e:json n:int64");
  CHECK(reading.rows == repeat("[~|1]", sample_rows) + "[[]|~][[]|~]");
  CHECK_THAT(reading.warnings, mentions("sources.in: the key 'late' was not in the sample"));
  CHECK(std::ranges::count(reading.warnings, '\n') == 1);
  CHECK_THAT(reading.bad_row, mentions("the string 'x'") && mentions(R"({"n": "json"})"));
}

TEST_CASE("a column that nothing reads is checked, and not built") {
  const ScratchFolder folder;
  const auto source = file_source(folder.write("in.csv", "a,b,c\n1,x,2\n3,y,z\n"),
                                  {.columns = {{"c", TypeId::int64}}});
  Schema schema = source->open().schema;
  schema.fields[1].pruned = schema.fields[2].pruned = true;
  source->settle(schema);
  const Reading reading = read_rest(*source, schema);
  CHECK(reading.rows == "[1|~|~]");
  CHECK_THAT(reading.bad_row, mentions("line 3: column 'c'"));
}

TEST_CASE("batches are bounded in rows and in bytes") {
  const ScratchFolder folder;
  const auto first_size = [&](const std::string& row, uint32_t batch_rows) {
    const auto path = folder.write("in.csv", "a\n" + repeat(row + "\n", 100));
    const auto source = file_source(path, {.batch_rows = batch_rows});
    source->open();
    return std::get<Batch>(source->pull({})).size();
  };
  CHECK(first_size("x", max_batch_rows) == 100);
  CHECK(first_size("x", 7) == 7);
  CHECK(first_size(std::string(64 << 10, 'x'), max_batch_rows) == 4);
  CHECK(first_size(std::string(1 << 10, 'x'), 1) == 1);
}

TEST_CASE("a row of exactly the limit is read") {
  const std::string row(max_row_bytes, 'x');
  const bool intact = read_file("in.csv", "a\r\n" + row + "\r\ny").rows == "[" + row + "][y]";
  CHECK(intact);
}

TEST_CASE("a stopped file ends at once") {
  const ScratchFolder folder;
  const auto source = file_source(folder.write("in.csv", "a\n1\n2\n"), {.batch_rows = 1});
  SECTION("before it is opened") {
    source->stop();
    CHECK(source->open().schema.open);
  }
  SECTION("part of the way through") {
    source->open();
    CHECK(spell(std::get<Batch>(source->pull({}))) == "[1]");
    source->stop();
  }
  CHECK(std::get<EndReason>(source->pull({})) == EndReason::stopped);
}

TEST_CASE("rows come out of an open pipe as they arrive") {
  Piped in;
  in.pipe.write("a,b\n1,\n2,\n3");
  CHECK(spell(in.source->open().schema) == "a:int64 b:string");
  CHECK(in.pull() == "[1|~][2|~]");
  CHECK(std::get<Pending>(in.source->pull({})).descriptor == STDIN_FILENO);
  const double intake = in.source->intake();
  in.pipe.write(",x");
  in.source->pull({});
  CHECK(in.source->intake() > intake);
  in.pipe.write("\r");
  CHECK(in.pull() == "[3|x]");
  in.pipe.write("\n4,y");
  in.pipe.writer = {};
  const Reading rest = read_rest(*in.source);
  CHECK(rest.rows == "[4|y]");
  CHECK(rest.end == EndReason::complete);
  CHECK((::fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK) == 0);
}

TEST_CASE("a pipe longer than the sample loses nothing") {
  Piped in;
  std::string text = "a\n";
  std::string wanted;
  for (int i = 0; text.size() < sample_bytes + (4 << 20); ++i) {
    text += std::to_string(i) + std::string(1000, ' ') + "\n";
    wanted += "[" + std::to_string(i) + "]";
  }
  const std::jthread writer([&] {
    in.pipe.write(text);
    in.pipe.writer = {};
  });
  const bool intact = read_all(*in.source).rows == wanted;
  CHECK(intact);
}

TEST_CASE("listed columns are known without touching the input") {
  Piped in(listing_a());
  in.pipe.write("b\n1\n");
  CHECK(spell(in.source->open().schema) == "a:int64");
  CHECK(in.unread_bytes() == 4);
  CHECK_THAT(read_rest(*in.source).bad_row,
             mentions("standard input, line 1: the header has no column 'a'"));
}

TEST_CASE("a stopped pipe gives the rows that it already holds") {
  Piped in;
  in.pipe.write("{\"a\":1}\n{\"a\":2}\n");
  in.source->stop();
  const Reading reading = read_all(*in.source);
  CHECK(reading.rows == "[1][2]");
  CHECK(reading.end == EndReason::stopped);
  CHECK(in.source->skipped_rows() == 0);
}

TEST_CASE("a row that is half written at the stop") {
  Piped in(listing_a());
  in.source->open();
  in.pipe.write("a\n1\n2");
  in.source->stop();
  CHECK(in.pull() == "[1]");
  SECTION("is finished, and nothing after it is taken") {
    in.pipe.write("3\n4\n");
    CHECK(read_rest(*in.source).rows == "[23]");
    CHECK(in.unread_bytes() == 2);
    CHECK(in.source->skipped_rows() == 0);
  }
  SECTION("is left out if its writer stalls or dies") {
    if (GENERATE(false, true)) in.pipe.writer = {};
    const Reading rest = read_rest(*in.source);
    CHECK(rest.rows.empty());
    CHECK(rest.end == EndReason::stopped);
    CHECK_THAT(rest.warnings, mentions("line 3: stopped in the middle of a row"));
    CHECK(in.source->skipped_rows() == 1);
  }
}

TEST_CASE("stop ends a wait for the first row") {
  Piped in;
  in.pipe.write("a,b\n");
  auto schema = std::async(std::launch::async, [&] { return in.source->open().schema; });
  while (in.unread_bytes() > 0) std::this_thread::yield();
  in.source->stop();
  CHECK(spell(schema.get()) == "a:null b:null");
  CHECK(read_rest(*in.source).end == EndReason::stopped);
}

TEST_CASE("a FIFO is read like a pipe") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "fifo").c_str(), 0600) == 0);
  const auto source = file_source(folder / "fifo", {});
  auto schema = std::async(std::launch::async, [&] { return source->open().schema; });
  SECTION("once it has a writer") {
    folder.write("fifo", "a\n1\n");
    CHECK(spell(schema.get()) == "a:int64");
    CHECK(read_rest(*source).rows == "[1]");
  }
  SECTION("and can be stopped without one") {
    source->stop();
    CHECK(schema.get().open);
    CHECK(read_rest(*source).end == EndReason::stopped);
  }
}

}  // namespace
}  // namespace swell
