#include "engine/graph/stateful_operator.hpp"
#include "library/parts/adapters.hpp"
#include "library/parts/row_builder.hpp"
#include "library/parts/saved_operator.hpp"
#include "plan/clauses/key_list.hpp"

namespace swell {
namespace {

// A stateless operator's rows stay results of their windows. A stateful one may mix windows.
std::vector<HiddenColumn> hidden_after(const Schema& input, State state) {
  if (state == State::none || !input.is_timed()) return input.hidden;
  return {HiddenColumn::event_time};
}

// A user's operator, and the rows that it gives.
class Applied {
 public:
  Applied(const Setting& part, const Program::Make<RowOperator>& make, const Schema& input,
          State state) {
    Setup::Context context{part, &input, true};
    operator_ = set_up(make, context);
    output_ = context.output();
    output_.hidden = hidden_after(input, state);
    hidden_.resize(output_.hidden.size());
    builder_.emplace(context, hidden_.size());
  }

  const Schema& output() const { return output_; }
  RowOperator& user() const { return *operator_; }
  RowBuilder& builder() { return *builder_; }

  // Throws RowError. Gives the greatest time.
  EventTime run(const Batch& batch) {
    const auto hidden = batch.columns.last(hidden_.size());
    EventTime latest = min_time;
    for (uint32_t place = 0; place < batch.size(); ++place) {
      for (size_t i = 0; i < hidden.size(); ++i)
        hidden_[i] = hidden[i].as<EventTime>()[batch.rows[place]];
      latest = std::max(latest, hidden_.empty() ? 0 : hidden_.back());
      builder_->call(place, hidden_,
                     [&](Emitter& output) { operator_->on_row(Row(batch, place), output); });
    }
    return latest;
  }

  void emit(const Batch& input, Output& output) {
    for (Batch& batch : builder_->finish(input)) output.emit(0, std::move(batch));
  }

 private:
  std::unique_ptr<RowOperator> operator_;
  std::optional<RowBuilder> builder_;
  Schema output_;
  std::vector<EventTime> hidden_;  // The hidden columns of the row that is being given.
};

class StatelessAdapter final : public Operator {
 public:
  explicit StatelessAdapter(Applied applied) : applied_(std::move(applied)) {}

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

// No row may be given to a stateful operator twice, so a failure waits for advance().
class StatefulAdapter final : public StatefulOperator, public Saveable {
 public:
  StatefulAdapter(Applied applied, State state, const Schema& input,
                  const expr::BoundExpressions& keys)
      : applied_(std::move(applied)),
        saved_(make_saved_operator(applied_.user(), state, input, keys)) {}

  std::vector<StateTable> state_tables() const override { return saved_->state_tables(); }
  void restore(size_t table, const Batch& rows) override { saved_->restore(table, rows); }
  void resume(const Marks& marks) override {
    latest_ = marks.get("latest");
    saved_->resume(marks);
  }
  void save(StateWriter& out) override {
    out.mark("latest", latest_);
    saved_->save(out);
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    try {
      latest_ = std::max(latest_, applied_.run(batch));
      if (saved_) saved_->note(batch);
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
      applied_.builder().call(no_row, std::array{latest_ == min_time ? 0 : latest_},
                              [this](Emitter& emitter) { applied_.user().on_end(emitter); });
      applied_.emit({}, output);
    }
    return Progress::done;
  }

  size_t state_bytes() const override {
    return call_user<std::runtime_error>([this] { return applied_.user().state_bytes(); }) +
           (saved_ ? saved_->bytes() : 0);
  }
  const char* state_hint() const override { return "have it keep less"; }

 private:
  Applied applied_;
  std::unique_ptr<SavedOperator> saved_;
  std::exception_ptr failure_;
  EventTime latest_ = min_time;
  bool ended_ = false;
};

// It says nothing of how it uses its columns, so none is pruned from its input.
class CustomOperator final : public LogicalOperator {
 public:
  CustomOperator(const Setting& part, Program::Make<RowOperator> make, State state, bool can_save)
      : part_(part),
        make_(std::move(make)),
        state_(state),
        can_save_(can_save),
        group_by_(state == State::by_key ? KeyList(part["group_by"]) : KeyList()) {}

  OperatorTraits traits() const override {
    const bool has_state = state_ != State::none;
    return {.partitioning = !has_state          ? Partitioning::any
                            : group_by_.empty() ? Partitioning::single
                                                : Partitioning::by_key,
            .has_state = has_state,
            .needs_order = has_state,
            .find_output =
                [part = part_, make = make_, state = state_](const Schema& input) {
                  return Applied(part, make, input, state).output();
                },
            .refuses_checkpoints = !can_save_};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const expr::BoundExpressions keys = group_by_.bind_values(inputs[0]);
    const auto make = [part = part_, make = make_, state = state_,
                       keys](const PortSchemas& schemas) -> std::unique_ptr<Operator> {
      Applied applied(part, make, schemas.inputs[0], state);
      if (applied.output() != schemas.outputs[0])
        throw QueryError("", "its copies do not all write the same columns");
      if (state == State::none) return std::make_unique<StatelessAdapter>(std::move(applied));
      return std::make_unique<StatefulAdapter>(std::move(applied), state, schemas.inputs[0], keys);
    };
    return {{Schema{{}, false, hidden_after(inputs[0], state_)}}, make, {}, {keys}};
  }

 private:
  Setting part_;
  Program::Make<RowOperator> make_;
  State state_;
  bool can_save_;
  KeyList group_by_;
};

}  // namespace

std::shared_ptr<const LogicalOperator> adapt_operator(const Setting& part,
                                                      const Program::Make<RowOperator>& make,
                                                      State state, bool can_save) {
  return std::make_shared<CustomOperator>(part, make, state, can_save);
}

}  // namespace swell
