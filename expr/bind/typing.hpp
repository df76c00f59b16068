// The rules by which operands of different types meet, and the errors when they cannot.
#pragma once

#include <span>
#include <vector>

#include "expr/casts/cast.hpp"
#include "expr/evaluate/evaluator.hpp"
#include "expr/parse/origin.hpp"

namespace swell::expr {

struct Operand {
  EvaluatorPtr node;
  Text text;
  bool is_literal = false;  // A string in quotes, which is read as whatever type it meets.
  // For a number that is written out, or a sum or product of such: the decimal that stands for it
  // beside another decimal.
  EvaluatorPtr exact = nullptr;
  bool fails = false;  // A call of error(), which has the type of null and yet must be computed.

  DataType type() const { return node->type(); }
  Text literal() const { return node->constant()->at<Text>(0); }
};

using Operands = std::vector<Operand>;

// If any operand is a decimal, those that have an exact form take it.
void prefer_decimals(std::span<Operand> operands);

// Whether the operand becomes a value of that type with no CAST.
bool fits(const Operand& operand, DataType type);

inline constexpr const char* time_advice =
    "to read a string column as a time, give its source a timestamp_format, or use CAST";

// Every method may throw QueryError.
class Typing {
 public:
  explicit Typing(const Origin& origin) : origin_(origin) {}

  const Origin& origin() const { return origin_; }

  // As CAST does. `text` is the expression to blame.
  EvaluatorPtr cast(Operand operand, DataType to, Text text,
                    OnFailure on_failure = OnFailure::fault) const;
  // With no CAST. This differs only in that a JSON string becomes text without its quotes.
  EvaluatorPtr convert(Operand operand, DataType to) const;
  // For a place that takes one type only.
  EvaluatorPtr require(Operand operand, DataType type) const;

  // Gives all the operands one type, to return one of them or only to compare them.
  Evaluators unify(Operands operands) const;
  Evaluators unify_to_compare(Operands operands) const;
  // Converts an operand to the common type of a comparison.
  EvaluatorPtr to_compare(Operand operand, DataType type) const;

 private:
  DataType common_type(std::span<Operand> operands, bool comparing) const;

  const Origin& origin_;
};

}  // namespace swell::expr
