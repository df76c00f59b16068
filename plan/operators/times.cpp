// The operators that SQL needs in order to go by the time in a column.
#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "operators/assign_windows.hpp"
#include "operators/retime.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

expr::BoundExpression bind_as_time(const expr::Expression& time, const Schema& input) {
  const auto value = expr::BoundExpression::value(time, expr::Scope(input));
  if (!is_moment(value.type()) && value.type() != TypeId::null) {
    time.origin.refuse(
        value.text(),
        fmt::format("{} is {}, expected a time", quote(value.text()), name_of(value.type())),
        "make one of it in a view or a computed column, with CAST, strptime or epoch_ms");
  }
  return value.as(TypeId::timestamp);
}

class LogicalRetime final : public LogicalOperator {
 public:
  LogicalRetime(expr::Expression time, std::optional<Duration> lead, Duration spread)
      : time_(std::move(time)), lead_(lead), spread_(spread) {}

  OperatorTraits traits() const override {
    // Even an exact shift has a span, so that no later step counts for the source's watermark.
    return {.partitioning = Partitioning::any, .expands = true, .waits = {spread_ + Duration(1)}};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    bind_as_time(time_, input);
    const Text text = time_.syntax.text;
    const expr::Syntax earliest{expr::Syntax::Kind::string, text, "1678-01-01"};
    const expr::Syntax as_timestamp{
        expr::Syntax::Kind::cast, text, "timestamp", DataType(TypeId::timestamp), {time_.syntax}};
    const expr::Syntax time{
        expr::Syntax::Kind::call, text, "coalesce", {}, {as_timestamp, earliest}};
    expr::BoundExpressions columns;
    for (size_t i = 0; i < input.fields.size(); ++i)
      columns.push_back(expr::BoundExpression::column(input, i));
    columns.push_back(bind_as_time({time_.origin, time}, input));
    ColumnUse use;
    use.copy(input.fields.size(), 0);
    use.read(columns.back());
    return {{{input.fields, input.open, {HiddenColumn::event_time}}},
            [columns, lead = lead_](const PortSchemas&) { return make_retime(columns, lead); },
            use};
  }

 private:
  expr::Expression time_;
  std::optional<Duration> lead_;
  Duration spread_;
};

class LogicalAssignWindows final : public LogicalOperator {
 public:
  LogicalAssignWindows(std::vector<Selected> passed, expr::Expression time, Window window,
                       BoundNames bounds)
      : passed_(std::move(passed)),
        time_(std::move(time)),
        window_(std::move(window)),
        bounds_(std::move(bounds)) {}

  OperatorTraits traits() const override {
    return row_by_row_traits(window_.size != window_.every);
  }

  Binding bind(std::span<const Schema> inputs) const override {
    SelectList list(inputs[0]);
    list.add(passed_, 0);
    list.pass_all_hidden();
    Schema output = list.schema();
    for (const std::string& name : bounds_) output.fields.push_back({name, TypeId::timestamp});
    const expr::BoundExpression time = bind_as_time(time_, inputs[0]);
    AssignWindowsSpec spec{window_, list.columns(), passed_.size()};
    const auto bounds = spec.columns.begin() + std::ssize(passed_);
    ColumnUse use;
    use.select({spec.columns.begin(), bounds});
    std::ranges::copy(time.columns(), std::back_inserter(use.reads));
    spec.columns.insert(bounds, 2, time);
    return {{output}, [spec](const PortSchemas&) { return make_assign_windows(spec); }, use};
  }

 private:
  std::vector<Selected> passed_;
  expr::Expression time_;
  Window window_;
  BoundNames bounds_;
};

}  // namespace

LogicalOperatorPtr logical_retime(expr::Expression time, std::optional<Duration> lead,
                                  Duration spread) {
  return std::make_shared<LogicalRetime>(std::move(time), lead, spread);
}

LogicalOperatorPtr logical_assign_windows(std::vector<Selected> passed, expr::Expression time,
                                          Window window, BoundNames bounds) {
  return std::make_shared<LogicalAssignWindows>(std::move(passed), std::move(time),
                                                std::move(window), std::move(bounds));
}

}  // namespace swell
