// What lies behind a Result.
#pragma once

#include <mutex>
#include <thread>

#include "deploy/launch/embedded_run.hpp"
#include "library/query/start_folder.hpp"
#include "sink/caller_sink.hpp"
#include "swell/query.hpp"

namespace swell {

// The first exception that a function of the caller's has thrown.
class FirstException {
 public:
  void note_current() {
    const std::scoped_lock lock(mutex_);
    if (!first_) first_ = std::current_exception();
  }
  std::exception_ptr get() {
    const std::scoped_lock lock(mutex_);
    return first_;
  }

 private:
  std::mutex mutex_;
  std::exception_ptr first_;
};

struct Result::Run {
  // Until the descriptor can be read, or the query has ended.
  void await(int descriptor) const;
  void await_end() const;
  void throw_any_failure() const;

  std::shared_ptr<CallerResult> result;
  std::shared_ptr<FirstException> cause;
  StartFolder folder;
  std::function<void()> on_signal;
  bool has_rows = false;
  bool awaits_columns = false;
  bool has_other_sinks = false;  // The query has a sink besides its result.
  bool has_checkpoints = false;
  bool has_live_tables = false;
  std::atomic<bool> is_closed = false;
  std::vector<std::jthread> table_readers = {};  // They end once the engine has.
  std::optional<EmbeddedRun> engine = {};
};

struct ResultBatch::Rows {
  std::shared_ptr<const Schema> schema;
  Batch batch;
};

}  // namespace swell
