#include "expr/evaluate/evaluator.hpp"

#include <algorithm>
#include <string>
#include <variant>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"
#include "transport/core/invariant.hpp"

namespace swell::expr {
namespace {

class Constant final : public Evaluator {
 public:
  explicit Constant(const Vector& value)
      : Evaluator(value.type), vector_(Vector::null(value.type)) {
    if (!value.has_value(0)) return;
    visit_layout(type().layout(), [&]<class T>(T) {
      vector_ = {type(), &value_.emplace<T>(value.at<T>(0)), nullptr, true};
    });
    if (auto* view = std::get_if<Text>(&value_)) *view = text_.assign(*view);
  }

  Vector evaluate(const Context& /*context*/) const override { return vector_; }
  const Vector* constant() const override { return &vector_; }

 private:
  Vector vector_;
  Datum value_;
  std::string text_;
};

class ColumnReference final : public Evaluator {
 public:
  ColumnReference(size_t index, DataType type) : Evaluator(type), index_(index) {}

  Vector evaluate(const Context& context) const override {
    const Column& column = context.columns[index_];
    ensure(column.layout != Layout::none, "no expression reads a column that was pruned");
    return load(column, type(), context.rows, context.work);
  }

 private:
  size_t index_;
};

class SubjectReference final : public Evaluator {
 public:
  explicit SubjectReference(DataType type) : Evaluator(type) {}

  Vector evaluate(const Context& context) const override { return *context.subject; }
};

class WithSubject final : public Evaluator {
 public:
  WithSubject(EvaluatorPtr subject, EvaluatorPtr body)
      : Evaluator(body->type()), subject_(std::move(subject)), body_(std::move(body)) {
    account_for(*subject_);
    account_for(*body_);
  }

  Vector evaluate(const Context& context) const override {
    const Vector subject = subject_->evaluate(context);
    return body_->evaluate({context.columns, context.rows, context.work, &subject});
  }

 private:
  EvaluatorPtr subject_;
  EvaluatorPtr body_;
};

std::string explain(const Fault& fault, Text text, std::span<const Vector> arguments) {
  constexpr size_t most_shown = 4;
  std::string message = std::string(fault.what()) + " in " + quote(text) + ", given ";
  for (size_t i = 0; i < std::min(arguments.size(), most_shown); ++i) {
    message += (i > 0 ? " and " : "") + describe(arguments[i].type, arguments[i].datum(fault.row));
  }
  return message + (arguments.size() > most_shown ? " and more" : "");
}

// Calls of which each is the first argument of the next. A loop runs them, so that a + b + c + ...
// needs no more stack than a + b.
class Calls final : public Evaluator {
 public:
  explicit Calls(EvaluatorPtr first) : Evaluator(first->type()), first_(std::move(first)) {
    account_for(*first_);
  }

  void append(Operation operation, Text text, Evaluators others) {
    account_for(operation);
    for (const EvaluatorPtr& other : others) account_for(*other);
    steps_.push_back({std::move(operation), text, std::move(others)});
  }

  Vector evaluate(const Context& context) const override {
    Vector value = first_->evaluate(context);
    for (const Step& step : steps_) value = step.run(value, context);
    return value;
  }

 private:
  struct Step {
    Operation operation;
    Text text;
    Evaluators others;

    Vector run(const Vector& first, const Context& context) const {
      arguments.assign(1, first);
      for (const EvaluatorPtr& other : others) arguments.push_back(other->evaluate(context));
      const bool constant = std::ranges::all_of(arguments, &Vector::constant);
      try {
        const Vector result =
            operation.apply({arguments, constant ? 1 : context.rows.count, context.work});
        return {operation.result, result.values, result.valid, constant};
      } catch (const Fault& fault) {
        throw RowError(explain(fault, text, arguments));
      }
    }

    mutable std::vector<Vector> arguments = {};  // Kept only for its capacity.
  };

  EvaluatorPtr first_;
  std::vector<Step> steps_;
};

EvaluatorPtr folded(EvaluatorPtr node) {
  Workspace work;
  try {
    return make_constant(node->evaluate({{}, Selection::all(1), work}));
  } catch (const RowError&) {
    return node;
  }
}

}  // namespace

EvaluatorPtr make_constant(const Vector& value) { return std::make_unique<Constant>(value); }

EvaluatorPtr make_null(DataType type) { return make_constant(Vector::null(type)); }

EvaluatorPtr make_column(size_t index, DataType type) {
  return type == TypeId::null ? make_null(type) : std::make_unique<ColumnReference>(index, type);
}

EvaluatorPtr make_call(Operation operation, Text text, Evaluators arguments) {
  const bool constant = !operation.varies && std::ranges::all_of(arguments, &Evaluator::constant);
  if (arguments.empty()) arguments.push_back(make_null(TypeId::null));
  EvaluatorPtr node = std::move(arguments.front());
  arguments.erase(arguments.begin());
  if (!dynamic_cast<Calls*>(node.get())) node = std::make_unique<Calls>(std::move(node));
  static_cast<Calls&>(*node).append(std::move(operation), text, std::move(arguments));
  return constant ? folded(std::move(node)) : std::move(node);
}

EvaluatorPtr with_subject(EvaluatorPtr subject, EvaluatorPtr body) {
  return std::make_unique<WithSubject>(std::move(subject), std::move(body));
}

EvaluatorPtr make_subject(DataType type) { return std::make_unique<SubjectReference>(type); }

}  // namespace swell::expr
