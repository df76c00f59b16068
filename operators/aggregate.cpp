#include "operators/aggregate.hpp"

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "operators/window/aggregate_list.hpp"
#include "operators/window/windowed.hpp"

namespace swell {
namespace {

class Aggregate final : public Windowed {
 public:
  Aggregate(AggregateOptions options, Half half)
      : options_(std::move(options)), half_(half), list_(options_.select) {
    check_window(options_.window);
    if (options_.select.empty() && options_.group_by.empty() && !options_.window.goes_by_time())
      throw QueryError(
          "select",
          "the result would have no columns; add an aggregate such as count(*), or a group_by");
  }

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    const Schema& input = inputs[0];
    const expr::Scope scope(input);
    const std::vector<Field> keys = project_keys(options_.group_by, scope);
    const std::vector<DataType> arguments = half_ == Half::second
                                                ? project_saved(input, keys.size())
                                                : list_.project_arguments(projection(), scope);
    States blank = list_.make_states(arguments, keys.size());

    Schema closed{{{"window_start", TypeId::timestamp}, {"window_end", TypeId::timestamp}}};
    for (size_t i = 0; i < closed.fields.size(); ++i) {
      // Without bounds, the names are free for keys, as when a window's results are summed up.
      if (!options_.window.goes_by_time()) closed.fields[i].name.clear();
      if (options_.window.goes_by_time() && half_ != Half::first)
        output_.pass(i, closed.fields[i], "window");
    }
    for (const Field& key : keys) {
      output_.pass(closed.fields.size(), key, "group_by");
      closed.fields.push_back(key);
    }
    const size_t first_result = closed.fields.size();
    std::ranges::copy(list_.result_fields(blank), std::back_inserter(closed.fields));
    half_ == Half::first ? select_saved(arguments, first_result) : select(closed);

    const Timing timing = open_windows(options_.window, input, keys, std::move(blank), half_);
    return {output_.finish(closed.fields.size(), timing, false), {input.fields, input.open}};
  }

  Progress advance(EventTime now, Output& output) override {
    const Batch closed = windows().take(now);
    if (closed.size() == 0) return Progress::done;
    output_.run_up_to_fault(closed, output);
    return Progress::more;
  }

 private:
  void select(const Schema& closed) {
    const expr::Scope scope(closed);
    std::unordered_set<std::string> names;
    for (const Field& field : closed.fields) names.insert(expr::lower(field.name));
    for (const expr::Selected& selected : list_.items()) {
      expr::for_each_column(*selected.item.expression, [&](const expr::Syntax& column) {
        if (!column.name.empty() && names.contains(expr::lower(column.name))) return;
        selected.origin.refuse(
            column.text, quote(column.name) + " is outside any aggregate",
            "add it to group_by, or write such as first(" + std::string(column.text) + ")");
      });
      output_.add(selected, scope);
    }
  }

  // The name of a saved state starts with the type of its argument, which the second half needs.
  void select_saved(std::span<const DataType> arguments, size_t first_result) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      output_.pass(
          first_result + i,
          {std::string(name_of(arguments[i])) + "\x1f" + std::to_string(i), TypeId::string},
          "select");
    }
  }

  std::vector<DataType> project_saved(const Schema& input, size_t first) {
    std::vector<DataType> arguments;
    for (size_t i = first; i < first + list_.aggregates().size(); ++i) {
      const std::string& name = input.fields.at(i).name;
      arguments.push_back(type_named(name.substr(0, name.find('\x1f'))).value_or(TypeId::null));
      projection().pass(i);
    }
    return arguments;
  }

  AggregateOptions options_;
  Half half_;
  AggregateList list_;
  expr::SelectList output_;
};

}  // namespace

std::unique_ptr<Operator> make_aggregate(const AggregateOptions& options, Half half) {
  return std::make_unique<Aggregate>(options, half);
}

}  // namespace swell
