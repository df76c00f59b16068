#include "swell/query.hpp"

#include <filesystem>
#include <future>
#include <thread>

#include "tests/catch.hpp"

namespace {

using swell::Query;
using swell::Result;

constexpr const char* numbers =
    "CREATE TABLE g WITH (type = 'generate', tuples = 100000); SELECT seq AS x FROM g";

swell::ArrowData rows_of(const std::string& script) {
  return Query::sql(script).start().next()->to_arrow();
}

std::vector<int64_t> column_of(Result result) {
  std::vector<int64_t> values;
  while (const auto batch = result.next()) {
    for (const auto& row : batch->to_values()) values.push_back(std::get<int64_t>(row.back()));
  }
  return values;
}

// The rows of another query.
ArrowArrayStream stream_of(const std::string& script) {
  static constexpr auto own = [](ArrowArrayStream* stream) {
    return static_cast<Result*>(stream->private_data);
  };
  return {[](ArrowArrayStream* stream, ArrowSchema* out) {
            swell::ArrowData data = own(stream)->empty_batch().to_arrow();
            *out = std::exchange(data.schema, {});
            return 0;
          },
          [](ArrowArrayStream* stream, ArrowArray* out) {
            const auto batch = own(stream)->next();
            swell::ArrowData data = batch ? batch->to_arrow() : swell::ArrowData();
            *out = std::exchange(data.array, {});
            return 0;
          },
          [](ArrowArrayStream*) { return "none"; },
          [](ArrowArrayStream* stream) {
            delete own(stream);
            stream->release = nullptr;
          },
          new Result(Query::sql(script).start())};
}

swell::ArrowData first_argument(std::vector<swell::ArrowData> arguments) {
  return std::move(arguments[0]);
}

}  // namespace

TEST_CASE("a query reads a stream, with a parameter and a function, on several workers") {
  ArrowArrayStream stream = stream_of(numbers);
  Result result = Query::sql("SELECT sum(same(x)) FROM t WHERE x < $most")
                      .table("t", &stream)
                      .param("most", int64_t{1000})
                      .function("same", {"int64"}, "int64", first_argument)
                      .set("runtime.schedule", "dynamic")
                      .start();
  CHECK(result.explain().find("user.same(x)") != std::string::npos);
  CHECK(result.empty_batch().columns() == std::vector<std::string>{"sum(same(x))"});
  const std::vector<int64_t> sums = column_of(std::move(result));
  CHECK(sums == std::vector<int64_t>{499500});
}

TEST_CASE("a parameter of any type is the value that it was") {
  using namespace swell::types;
  using namespace std::chrono_literals;
  const auto is_itself = []<class T>(const T& value) {
    const auto rows = Query::sql("SELECT $x").param("x", value).start().next()->to_values();
    return std::get<T>(rows[0][0]) == value;
  };
  CHECK(is_itself(true));
  CHECK(is_itself(0.1));
  CHECK(is_itself(Decimal{-1230, 2}));
  CHECK(is_itself(std::string("it's")));
  CHECK(is_itself(swell::Date(std::chrono::days(-3))));
  CHECK(is_itself(swell::Timestamp(1ns)));
  CHECK(is_itself(TimestampUs(1us)));
  CHECK(is_itself(Time{1h + 1ns}));
  CHECK(is_itself(Interval{-14, 3, -5ns}));
  CHECK(is_itself(Blob{std::byte{0}, std::byte{'\''}}));
  const Struct nested{{"a'", List{int64_t{7}, {}}}};
  CHECK(column_of(Query::sql(R"(SELECT ($x)."a'"[1])").param("x", nested).start()) ==
        std::vector<int64_t>{7});
  CHECK_THROWS_AS(Query::sql("").param("x", Decimal{1, 50}), swell::QueryRefused);
}

TEST_CASE("a feed gives a live table its rows, and they outlive the query") {
  Query query = Query::sql("FROM t");
  swell::Feed feed = query.feed("t");
  std::optional<swell::ResultBatch> kept;
  {
    Result result = query.start();
    CHECK(result.awaits_columns());
    CHECK(feed.push(rows_of("SELECT 'text' AS x")));
    kept = result.next();
    CHECK(result.stats().find("running") != std::string::npos);
    result.stop();
    CHECK_FALSE(result.next());
    CHECK(result.stats().find("\"ok\"") != std::string::npos);
  }
  CHECK_FALSE(feed.push(rows_of("SELECT 'late' AS x")));
  CHECK(std::get<std::string>(kept->to_values()[0][0]) == "text");
}

TEST_CASE("a query may be dropped or closed at any point") {
  for (int taken = 0; taken < 12; ++taken) {
    Query query = Query::sql("SELECT same(x) FROM t");
    swell::Feed feed = query.function("same", {"int64"}, "int64", first_argument).feed("t");
    const auto batch = Query::sql(numbers).start().next();
    std::optional<Result> result = query.start();
    const std::jthread giver([&] {
      while (feed.push(batch->to_arrow())) continue;
    });
    for (int i = 0; i < taken / 2; ++i) CHECK(result->next());
    if (taken % 2 == 0) result->close();
    if (taken % 2 == 0) CHECK_THROWS_WITH(result->next(), "the result has been closed");
    result.reset();
  }
}

TEST_CASE("a feed returns if its query is refused, or is dropped before it starts") {
  const auto batch = Query::sql(numbers).start().next();
  for (const bool is_refused : {true, false}) {
    std::optional<Query> query = Query::sql("SELECT");
    swell::Feed feed = query->feed("t");
    std::jthread giver([&] {
      while (feed.push(batch->to_arrow())) continue;
    });
    if (is_refused) CHECK_THROWS_AS(query->start(), swell::QueryRefused);
    if (!is_refused) query.reset();
    giver.join();
    CHECK_FALSE(feed.push(batch->to_arrow()));
  }
}

TEST_CASE("a function may ask for the stats of a query that is being aborted") {
  std::promise<Result*> started;
  const std::shared_future<Result*> own = started.get_future();
  std::string stats;
  const auto ask = [&](std::vector<swell::ArrowData> arguments) {
    Result* result = own.get();
    result->abort();
    stats = result->stats() + result->stats();
    return std::move(arguments[0]);
  };
  Result result = Query::sql("SELECT f(1)").function("f", {"int64"}, "int64", ask).start();
  started.set_value(&result);
  CHECK_THROWS_AS(result.wait(), swell::QueryFailed);
  CHECK(stats.find("running") != std::string::npos);
}

TEST_CASE("a bounded table goes on from its checkpoint") {
  const auto folder =
      std::filesystem::temp_directory_path() / ("swell-query-" + std::to_string(getpid()));
  std::vector<bool> is_seen(100000);
  for (const int most : {3, INT32_MAX}) {
    ArrowArrayStream stream = stream_of(numbers);
    Result result = Query::sql("FROM t")
                        .table("t", &stream)
                        .state(folder)
                        .set("runtime.checkpoint.every", "1ms")
                        .start();
    std::optional<swell::ResultBatch> batch;
    for (int i = 0; i < most && (batch = result.next()); ++i) {
      for (const auto& row : batch->to_values())
        is_seen[static_cast<size_t>(std::get<int64_t>(row[0]))] = true;
    }
    result.close();
  }
  CHECK(std::ranges::count(is_seen, false) == 0);
  std::filesystem::remove_all(folder);
}

TEST_CASE("a query's failures are exceptions") {
  CHECK_THROWS_AS(Query::sql("SELECT").start(), swell::QueryRefused);
  CHECK_THROWS_AS(Query::sql("SELECT nope").start().next(), swell::QueryRefused);
  CHECK_THROWS_AS(Query::sql("SET runtime.parallel = ['a', 'b']; SELECT 1").start(),
                  swell::SeveralNodes);
  const auto fail = [](const auto&) -> swell::ArrowData { throw std::out_of_range("mine"); };
  try {
    Query::sql("SELECT f(1)").function("f", {"int64"}, "int64", fail).start().wait();
    FAIL("it succeeded");
  } catch (const swell::QueryFailed& error) {
    CHECK(std::string(error.what()).ends_with("the function f: mine"));
    CHECK_THROWS_AS(std::rethrow_if_nested(error), std::out_of_range);
  }
}
