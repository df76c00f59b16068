// The rules by which operands of different types meet, and the errors when they cannot.
#pragma once

#include <span>
#include <vector>

#include "expr/evaluate/evaluator.hpp"
#include "expr/functions/cast.hpp"
#include "expr/parse/origin.hpp"

namespace swell::expr {

struct Operand {
  EvaluatorPtr node;
  Text text;
  bool is_literal = false;  // A string in quotes, which is read as whatever type it meets.

  DataType type() const { return node->type(); }
};

using Operands = std::vector<Operand>;

// Every method may throw QueryError.
class Typing {
 public:
  explicit Typing(const Origin& origin) : origin_(origin) {}

  // `text` is the expression to blame.
  EvaluatorPtr cast(Operand operand, DataType to, Text text,
                    OnFailure on_failure = OnFailure::fault) const;
  // For a place that takes one type only.
  EvaluatorPtr require(Operand operand, DataType type) const;
  // Keeps a date a date, since a timestamp cannot hold them all.
  EvaluatorPtr require_time(Operand operand) const;

  // Gives all the operands one type, to return one of them or only to compare them.
  Evaluators unify(Operands operands) const;
  Evaluators unify_to_compare(Operands operands) const;

  // Converts an operand to the common type of a comparison.
  EvaluatorPtr to_compare(Operand operand, DataType type) const;
  // Calls the overload of the function or operator that needs the fewest conversions.
  EvaluatorPtr call(Text name, Text text, Operands arguments) const;

 private:
  DataType common_type(std::span<const Operand> operands, bool comparing) const;

  const Origin& origin_;
};

}  // namespace swell::expr
