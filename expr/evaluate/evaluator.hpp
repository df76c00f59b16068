// A bound expression: a tree whose nodes know their types, and compute all their rows at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "expr/evaluate/operation.hpp"
#include "expr/evaluate/vector.hpp"

namespace swell::expr {

// The rows that a node is asked for.
struct Context {
  std::span<const Column> columns;
  Selection rows;  // At least one.
  Workspace& work;
  const Vector* subject = nullptr;  // The subject of the nearest with_subject(), for the same rows.
};

class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // Throws RowError. The result may view the columns, the workspace or this node.
  virtual Vector evaluate(const Context& context) const = 0;

  // The value for every row, if that is known already.
  virtual const Vector* constant() const { return nullptr; }

  DataType type() const { return type_; }
  // How many operations and operands there are, from here down.
  size_t size() const { return size_; }
  // As for Operation, from here down.
  bool cheap() const { return cheap_; }

 protected:
  explicit Evaluator(DataType type, bool cheap = true) : type_(type), cheap_(cheap) {}

  void account_for(const Evaluator& operand) {
    size_ += operand.size_;
    cheap_ = cheap_ && operand.cheap_;
  }

  void account_for(const Operation& next) {
    type_ = next.result;
    size_ += 1;
    cheap_ = cheap_ && next.cheap;
  }

 private:
  DataType type_;
  bool cheap_;
  size_t size_ = 1;
};

using EvaluatorPtr = std::unique_ptr<Evaluator>;
using Evaluators = std::vector<EvaluatorPtr>;

// An initialiser list cannot hold what only moves.
template <class T, class... Rest>
std::vector<T> list_of(T first, Rest... rest) {
  std::vector<T> all;
  all.push_back(std::move(first));
  (all.push_back(std::move(rest)), ...);
  return all;
}

// Copies the first value.
EvaluatorPtr make_constant(const Vector& value);
EvaluatorPtr make_null(DataType type);
EvaluatorPtr make_column(size_t index, DataType type);

// Computed at once if the arguments are constant, unless that fails: no row may ever reach it.
// `text` names the call in errors, and must outlive the node.
EvaluatorPtr make_call(Operation operation, Text text, Evaluators arguments);

// Computes `subject` once, for the make_subject() nodes in `body` to use as often as they like.
EvaluatorPtr with_subject(EvaluatorPtr subject, EvaluatorPtr body);
EvaluatorPtr make_subject(DataType type);

}  // namespace swell::expr
