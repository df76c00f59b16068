// The rules by which operands of different types meet, and the errors when they cannot.
#pragma once

#include <span>
#include <vector>

#include "operators/expr/cast.hpp"
#include "operators/expr/node.hpp"
#include "operators/expr/origin.hpp"

namespace swell::expr {

struct Operand {
  NodePtr node;
  Text text;
  bool is_literal = false;  // A string in quotes, which is read as whatever type it meets.

  Type type() const { return node->type(); }
};

using Operands = std::vector<Operand>;

// Every method may throw QueryError.
class Typing {
 public:
  explicit Typing(const Origin& origin) : origin_(origin) {}

  // `text` is the expression to blame.
  NodePtr cast(Operand operand, Type to, Text text, OnFailure on_failure = OnFailure::fault) const;
  // For a place that takes one type only.
  NodePtr require(Operand operand, Type type) const;
  // Keeps a date a date, since a timestamp cannot hold them all.
  NodePtr require_time(Operand operand) const;

  // Gives all the operands one type, to return one of them or only to compare them.
  Nodes unify(Operands operands) const;
  Nodes unify_to_compare(Operands operands) const;

  // Calls the overload of the function or operator that needs the fewest conversions.
  NodePtr call(Text name, Text text, Operands arguments) const;

 private:
  Type common_type(std::span<const Operand> operands, bool comparing) const;

  const Origin& origin_;
};

}  // namespace swell::expr
