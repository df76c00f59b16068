#include "operators/expr/node.hpp"

#include <algorithm>
#include <string>
#include <variant>

#include "engine/data/error.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/expr/cast.hpp"

namespace swell::expr {
namespace {

class Constant final : public Node {
 public:
  explicit Constant(const Vector& value) : Node(value.type), vector_(Vector::null(value.type)) {
    if (!value.has_value(0)) return;
    with_storage(type(), [&]<class T>(T) {
      vector_ = {type(), &value_.emplace<T>(value.at<T>(0)), nullptr, true};
    });
    if (auto* view = std::get_if<Text>(&value_)) *view = text_.assign(*view);
  }

  Vector evaluate(const Context& /*context*/) const override { return vector_; }
  const Vector* constant() const override { return &vector_; }

 private:
  Vector vector_;
  std::variant<uint8_t, int64_t, double, Text> value_;
  std::string text_;
};

class ColumnReference final : public Node {
 public:
  ColumnReference(size_t index, Type type) : Node(type), index_(index) {}

  Vector evaluate(const Context& context) const override {
    const Column& column = context.columns[index_];
    if (column.type == Type::null) return Vector::null(type());
    return load(column, context.rows, context.work);
  }

 private:
  size_t index_;
};

class SubjectReference final : public Node {
 public:
  explicit SubjectReference(Type type) : Node(type) {}

  Vector evaluate(const Context& context) const override { return *context.subject; }
};

class WithSubject final : public Node {
 public:
  WithSubject(NodePtr subject, NodePtr body)
      : Node(body->type()), subject_(std::move(subject)), body_(std::move(body)) {
    account_for(*subject_);
    account_for(*body_);
  }

  Vector evaluate(const Context& context) const override {
    const Vector subject = subject_->evaluate(context);
    return body_->evaluate({context.columns, context.rows, context.work, &subject});
  }

 private:
  NodePtr subject_;
  NodePtr body_;
};

std::string explain(const Fault& fault, Text text, std::span<const Vector> arguments) {
  constexpr size_t most_shown = 4;
  std::string message = std::string(fault.what()) + " in " + quote(text) + ", given ";
  for (size_t i = 0; i < std::min(arguments.size(), most_shown); ++i) {
    message += (i > 0 ? " and " : "") + describe(arguments[i], fault.row);
  }
  return message + (arguments.size() > most_shown ? " and more" : "");
}

// Calls of which each is the first argument of the next. A loop runs them, so that a + b + c + ...
// needs no more stack than a + b.
class Calls final : public Node {
 public:
  explicit Calls(NodePtr first) : Node(first->type()), first_(std::move(first)) {
    account_for(*first_);
  }

  void append(Operation operation, Text text, Nodes others) {
    account_for(operation);
    for (const NodePtr& other : others) account_for(*other);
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
    Nodes others;

    Vector run(const Vector& first, const Context& context) const {
      arguments.assign(1, first);
      for (const NodePtr& other : others) arguments.push_back(other->evaluate(context));
      const bool constant = std::ranges::all_of(arguments, &Vector::constant);
      try {
        const Vector result =
            operation.kernel({arguments, constant ? 1 : context.rows.count, context.work});
        return {operation.result, result.values, result.valid, constant};
      } catch (const Fault& fault) {
        throw RowError(explain(fault, text, arguments));
      }
    }

    mutable std::vector<Vector> arguments = {};  // Kept only for its capacity.
  };

  NodePtr first_;
  std::vector<Step> steps_;
};

NodePtr folded(NodePtr node) {
  Workspace work;
  try {
    return make_constant(node->evaluate({{}, Selection::all(1), work}));
  } catch (const RowError&) {
    return node;
  }
}

}  // namespace

NodePtr make_constant(const Vector& value) { return std::make_unique<Constant>(value); }

NodePtr make_null(Type type) { return make_constant(Vector::null(type)); }

NodePtr make_column(size_t index, Type type) {
  return type == Type::null ? make_null(type) : std::make_unique<ColumnReference>(index, type);
}

NodePtr make_call(Operation operation, Text text, Nodes arguments) {
  const bool constant = std::ranges::all_of(arguments, &Node::constant);
  NodePtr node = std::move(arguments.front());
  arguments.erase(arguments.begin());
  if (!dynamic_cast<Calls*>(node.get())) node = std::make_unique<Calls>(std::move(node));
  static_cast<Calls&>(*node).append(std::move(operation), text, std::move(arguments));
  return constant ? folded(std::move(node)) : std::move(node);
}

NodePtr with_subject(NodePtr subject, NodePtr body) {
  return std::make_unique<WithSubject>(std::move(subject), std::move(body));
}

NodePtr make_subject(Type type) { return std::make_unique<SubjectReference>(type); }

}  // namespace swell::expr
