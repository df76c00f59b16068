// Runs a query of one node in this process, with Arrow in and out.
//
//   swell::Result result = swell::Query::sql("SELECT * FROM sales WHERE total > $least")
//                              .table("sales", &stream).param("least", 100.0).start();
//   while (const auto batch = result.next()) use(batch->to_arrow());
//
// It forks nothing and handles no signal, and any number of queries may run at once.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "swell/arrow.hpp"
#include "swell/program.hpp"
#include "swell/types.hpp"

namespace swell {

// A query has failed, with the message that `swell` would print. If it was the caller's own
// function that threw, that exception is nested in this.
class QueryFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The query is wrong, and no row has moved.
class QueryRefused : public QueryFailed {
 public:
  using QueryFailed::QueryFailed;
};

// The query names several nodes, and each of those needs a process.
class SeveralNodes : public QueryRefused {
 public:
  using QueryRefused::QueryRefused;

  // The --set options with which `swell` runs it, and writes any result as Arrow to its output.
  std::vector<std::string> overrides;
  bool has_rows = false;  // These three are as a Result's.
  bool awaits_columns = false;
  std::function<std::string()> explain;
};

// The Arrow type of intervals. A duration counts nanoseconds, with 30 days to a month.
enum class Intervals { month_day_nano, duration };

// Some rows of a result. Copies share them, and they may outlive their query.
class ResultBatch {
 public:
  size_t size() const;
  ResultBatch after(size_t rows) const;  // Without so many of the first.
  std::vector<std::string> columns() const;
  // An array of structs. It views the rows where the layouts agree.
  ArrowData to_arrow(Intervals intervals = Intervals::month_day_nano) const;
  std::vector<types::List> to_values() const;

 private:
  friend class Result;
  struct Rows;

  explicit ResultBatch(std::shared_ptr<const Rows> rows) : rows_(std::move(rows)) {}

  std::shared_ptr<const Rows> rows_;
};

struct CallerTable;

// Gives a table its rows while the query runs. The first push gives the table its columns.
class Feed {
 public:
  // Each takes over its argument, whose arrays are of structs, and waits while the query has enough
  // rows. False if the query takes no more. Each throws std::invalid_argument for other arrays.
  bool push(ArrowData batch);
  bool push(ArrowArrayStream* stream);

  // The table has no more rows.
  void end();
  // The query delivers the rows so far, and then fails.
  void fail(const std::string& why);

  // After Query::start(): the query names the table.
  bool is_read() const;

 private:
  friend class Query;

  explicit Feed(std::shared_ptr<CallerTable> table) : table_(std::move(table)) {}

  std::shared_ptr<CallerTable> table_;
};

// A query that has been started. Any thread may call it. Dropping it aborts the query, and waits
// for any call of a function or a stream of the caller's to return.
class Result {
 public:
  Result(Result&&) noexcept;
  Result& operator=(Result&&) noexcept;
  ~Result();

  // It has a bare SELECT, or a sink of the type `caller`.
  bool has_rows() const;
  // It cannot start before a live input has shown its columns.
  bool awaits_columns() const;
  bool has_ended() const;

  // These wait, and throw QueryFailed.

  // The plan, as `swell check` prints it, once the query has started.
  std::string explain();
  // No rows, but the result's columns.
  ResultBatch empty_batch();
  // Nothing at the end. Until this is called, the query's sources are held back. A checkpoint takes
  // a batch as dealt with once the next one has been asked for.
  std::optional<ResultBatch> next();
  // Until the end. If the query has rows, another thread must read them.
  void wait();
  // Stops the query, drops the rows that are unread, and waits.
  void close(bool has_dealt_with_last_batch = true);

  // These do not wait for the query, so a function of the query may call them too.

  // As Ctrl-C does to `swell`: the sources stop, and the rows so far are still given.
  void stop();
  // As a second Ctrl-C does.
  void abort();
  // The JSON that --stats writes, with the status "running" until the end.
  std::string stats();

 private:
  friend class Query;
  struct Run;

  explicit Result(std::unique_ptr<Run> run);

  std::unique_ptr<Run> run_;
};

// What to run. Each call may throw QueryRefused.
class Query {
 public:
  // Takes an array for each parameter, and gives one of the same length. Any thread may call it,
  // and with several workers more than one at a time.
  using Function = std::function<ArrowData(std::vector<ArrowData> arguments)>;

  static Query sql(std::string script);
  static Query json(std::string query);
  static Query file(std::filesystem::path path);
  Query(Query&&) noexcept;
  Query& operator=(Query&&) noexcept;
  ~Query();

  // As --set, --param and --state do.
  Query& set(const std::string& path, const std::string& value);
  Query& param(const std::string& name, const types::Value& value);
  Query& state(const std::filesystem::path& folder);

  // A bounded table. It takes over the stream, and reads that on a thread of its own.
  Query& table(const std::string& name, ArrowArrayStream* stream);
  Feed feed(const std::string& name, Extent extent = Extent::live);

  // The types are spelt as in a query: "int64", "decimal(12,2)". It is given nulls too.
  Query& function(const std::string& name, const std::vector<std::string>& parameter_types,
                  const std::string& result_type, Function function);

  // Called when a signal has interrupted a wait of the Result's. It may throw, to end that wait.
  Query& on_signal(std::function<void()> check);

  // Once. Returns when the query has been read; its tables' columns are checked only later.
  Result start() { return start(SWELL_MODULE_FOLDER); }
  // Modules are loaded once, so the first folder that a process gives is that of all its queries.
  Result start(const std::filesystem::path& module_folder);

 private:
  struct Draft;

  explicit Query(std::filesystem::path file, std::optional<std::string> text);

  std::unique_ptr<Draft> draft_;
};

}  // namespace swell
