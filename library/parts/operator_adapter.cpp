#include "engine/graph/stateful_operator.hpp"
#include "expr/bind/select_list.hpp"
#include "library/parts/adapters.hpp"
#include "library/parts/row_builder.hpp"

namespace swell {
namespace {

// A user's operator, and the rows that it gives.
class Applied {
 public:
  Applied(Setting part, Program::Make<RowOperator> make)
      : part_(std::move(part)), make_(std::move(make)) {}

  RowOperator* user() const { return operator_.get(); }
  RowBuilder& builder() { return *builder_; }

  Schema bind(const Schema& input) {
    Setup::Context context{part_, &input, true};
    operator_ = set_up(make_, context);
    builder_.emplace(context, timed_ = input.is_timed());
    Schema output = context.output();
    output.timing = input.timing;
    return output;
  }

  // Throws RowError. Gives the greatest time.
  EventTime run(const Batch& batch) {
    EventTime latest = min_time;
    for (uint32_t place = 0; place < batch.size(); ++place) {
      const EventTime time = timed_ ? times_of(batch)[batch.rows[place]] : 0;
      latest = std::max(latest, time);
      builder_->call(place, time,
                     [&](Emitter& output) { operator_->on_row(Row(batch, place), output); });
    }
    return latest;
  }

  void emit(const Batch& input, Output& output) {
    for (Batch& batch : builder_->finish(input)) output.emit(0, std::move(batch));
  }

 private:
  Setting part_;
  Program::Make<RowOperator> make_;
  std::unique_ptr<RowOperator> operator_;
  std::optional<RowBuilder> builder_;
  bool timed_ = false;
};

class StatelessAdapter final : public Operator {
 public:
  explicit StatelessAdapter(Applied applied) : applied_(std::move(applied)) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    return {applied_.bind(inputs[0])};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    try {
      applied_.run(batch);
    } catch (const RowError& error) {
      applied_.emit(batch, output);
      throw FinalRowError(error.what());
    }
    applied_.emit(batch, output);
  }

 private:
  Applied applied_;
};

// No row may be given to it twice, so a failure waits for advance().
class StatefulAdapter final : public StatefulOperator {
 public:
  StatefulAdapter(Applied applied, std::vector<std::string> group_by)
      : applied_(std::move(applied)), group_by_(std::move(group_by)) {}

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    for (const std::string& name : group_by_)
      expr::column_named(name, "group_by", expr::Scope(inputs[0]));
    Schema output = applied_.bind(inputs[0]);
    if (output.is_timed()) output.timing = Timing::rows;
    return {output};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    try {
      latest_ = std::max(latest_, applied_.run(batch));
    } catch (const RowError&) {
      failure_ = std::current_exception();
    }
    applied_.emit(batch, output);
  }

  Progress advance(EventTime now, Output& output) override {
    if (failure_) std::rethrow_exception(failure_);
    if (now != max_time) {
      latest_ = std::max(latest_, now);
    } else if (!std::exchange(ended_, true)) {
      applied_.builder().call(no_row, latest_ == min_time ? 0 : latest_,
                              [this](Emitter& emitter) { applied_.user()->on_end(emitter); });
      applied_.emit({}, output);
    }
    return Progress::done;
  }

  size_t state_bytes() const override {
    return call_user<std::runtime_error>(
        [this] { return applied_.user() ? applied_.user()->state_bytes() : 0; });
  }
  const char* state_hint() const override { return "have it keep less"; }

 private:
  Applied applied_;
  std::vector<std::string> group_by_;
  std::exception_ptr failure_;
  EventTime latest_ = min_time;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Operator> adapt_operator(const Setting& part,
                                         const Program::Make<RowOperator>& make, State state) {
  if (state == State::none) return std::make_unique<StatelessAdapter>(Applied(part, make));
  return std::make_unique<StatefulAdapter>(Applied(part, make), state == State::by_key
                                                                    ? part["group_by"].texts()
                                                                    : std::vector<std::string>());
}

}  // namespace swell
