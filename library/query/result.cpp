#include <poll.h>

#include "library/query/run.hpp"
#include "transport/core/log.hpp"
#include "transport/core/secrets.hpp"

namespace swell {

void Result::Run::await(int descriptor) const {
  std::array<pollfd, 2> watched{
      {{descriptor, POLLIN, 0}, {engine->ended().descriptor(), POLLIN, 0}}};
  while (poll(watched.data(), watched.size(), -1) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
    if (on_signal) on_signal();
  }
}

void Result::Run::await_end() const {
  while (!engine->ended().is_set()) await(-1);
}

void Result::Run::throw_any_failure() const {
  if (!engine->ended().is_set()) return;
  if (has_live_tables && engine->had_succeeded()) {
    throw QueryRefused(
        "the query has succeeded already, since its tables ended, so it can take no more rows; "
        "remove its state, and end a run that is to go on with stop()");
  }
  if (engine->ending().error.empty()) return;
  const std::string message = folder.removed_from(concealed(engine->ending().error));
  if (engine->ending().exit_status == exit_usage) throw QueryRefused(message);
  try {
    if (const std::exception_ptr thrown = cause->get()) std::rethrow_exception(thrown);
  } catch (...) {
    std::throw_with_nested(QueryFailed(message));
  }
  throw QueryFailed(message);
}

Result::Result(std::unique_ptr<Run> run) : run_(std::move(run)) {}
Result::Result(Result&&) noexcept = default;
Result& Result::operator=(Result&&) noexcept = default;
Result::~Result() = default;

bool Result::has_rows() const { return run_->has_rows; }
bool Result::awaits_columns() const { return run_->awaits_columns; }
bool Result::has_ended() const { return run_->engine->ended().is_set(); }

std::string Result::explain() {
  const StopEvent& started = run_->engine->started();
  run_->await(started.descriptor());
  if (started.is_set()) return run_->folder.removed_from(run_->engine->explanation());
  run_->throw_any_failure();
  return "";
}

ResultBatch Result::empty_batch() {
  const auto& result = run_->result;
  if (has_rows()) run_->await(result->has_schema.descriptor());
  if (!result->has_schema.is_set()) run_->throw_any_failure();
  return ResultBatch(std::make_shared<ResultBatch::Rows>(ResultBatch::Rows{result->schema, {}}));
}

std::optional<ResultBatch> Result::next() {
  Handoff<Batch>& batches = run_->result->batches;
  for (;; run_->await(batches.descriptor())) {
    if (auto batch = batches.take()) {
      return ResultBatch(std::make_shared<ResultBatch::Rows>(
          ResultBatch::Rows{run_->result->schema, std::move(*batch)}));
    }
    if (batches.is_over()) break;
  }
  if (run_->is_closed.load()) throw QueryFailed("the result has been closed");
  wait();
  return std::nullopt;
}

void Result::wait() {
  run_->await_end();
  run_->throw_any_failure();
}

void Result::close(bool has_dealt_with_last_batch) {
  run_->is_closed.store(true);
  run_->result->batches.close(has_dealt_with_last_batch);
  // With nothing but a result, the reader that has left does not care what becomes of later rows.
  const bool has_effects = run_->has_other_sinks || run_->has_checkpoints;
  const bool was_running = !has_ended();
  has_effects ? stop() : abort();
  run_->await_end();
  const auto& failure = run_->engine->outcome().failure;
  if (has_effects && failure && failure->is_own()) run_->throw_any_failure();
  if (was_running && run_->has_other_sinks && run_->engine->ending().status != Text("ok"))
    log_warning("the query was closed before its end, so its outputs are unfinished");
}

void Result::stop() { run_->engine->stop(); }
void Result::abort() { run_->engine->abort(); }
std::string Result::stats() { return run_->engine->stats(); }

}  // namespace swell
