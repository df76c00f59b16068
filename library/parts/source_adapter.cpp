#include <atomic>
#include <deque>

#include "library/parts/adapters.hpp"
#include "library/parts/row_builder.hpp"

namespace swell {
namespace {

class SourceAdapter final : public Scanner {
 public:
  SourceAdapter(const Setting& part, const Program::Make<RowSource>& make)
      : context_{part, nullptr, true}, source_(set_up(make, context_)), builder_(context_, 0) {}

  SourceDescription open() override { return {context_.output()}; }

  Pulled pull(Instant now) override {
    for (bool has_tried = false; ready_.empty(); has_tried = true) {
      if (failure_) std::rethrow_exception(failure_);
      if (!has_more_) return EndReason::complete;
      if (stopped_.load()) return EndReason::stopped;
      if (has_tried) return Pending{now};  // So that a barrier can pass.
      builder_.call(no_row, {}, [this](Emitter& output) { take_next(output); });
      std::ranges::move(builder_.finish(), std::back_inserter(ready_));
    }
    Batch batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

  void stop() override {
    if (!stopped_.exchange(true)) source_->stop();
  }

  // The first byte tells a state of no bytes from none.
  bool start_from(const std::string& position) override {
    if (!position.empty())
      call_user<std::runtime_error>([&] { checkpointed().restore(position.substr(1)); });
    return false;
  }
  bool can_save() override { return ready_.empty() && !failure_; }
  void save(StateWriter& out) override {
    const std::string saved =
        call_user<std::runtime_error>([this] { return checkpointed().save(); });
    out.position("+" + saved, std::to_string(saved.size()) + " bytes of its own");
  }

 private:
  Checkpointed& checkpointed() const { return dynamic_cast<Checkpointed&>(*source_); }

  // The rows that it has emitted go ahead of its failure.
  void take_next(Emitter& output) try {
    // One that ends because it was stopped has not given all of its rows.
    has_more_ = call_user<RowError>([&] { return source_->next(output); }) || stopped_.load();
  } catch (const RowError&) {
    failure_ = std::current_exception();
  }

  Setup::Context context_;
  std::unique_ptr<RowSource> source_;
  RowBuilder builder_;
  std::deque<Batch> ready_;
  std::exception_ptr failure_;
  bool has_more_ = true;
  std::atomic<bool> stopped_{false};
};

}  // namespace

std::unique_ptr<Scanner> adapt_source(const Setting& part, const Program::Make<RowSource>& make) {
  return std::make_unique<SourceAdapter>(part, make);
}

}  // namespace swell
