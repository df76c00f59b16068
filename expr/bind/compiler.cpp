#include "expr/bind/compiler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "data/suggestion.hpp"
#include "expr/bind/typing.hpp"
#include "expr/evaluate/branch.hpp"
#include "expr/functions/calendar.hpp"
#include "expr/functions/comparison.hpp"
#include "expr/functions/function.hpp"
#include "expr/functions/strings.hpp"
#include "expr/parse/parser.hpp"

namespace swell::expr {
namespace {

using Kind = Syntax::Kind;

// These take any type and look at nulls, so they are built here and not found by overload.
constexpr auto generic_functions = std::to_array<Text>({"coalesce", "greatest", "least", "nullif"});

template <class T>
EvaluatorPtr literal(DataType type, T value) {
  return make_constant({type, &value});
}

class Compiler {
 public:
  explicit Compiler(const Origin& origin) : origin_(origin), typing_(origin) {}

  Operand compile(const Syntax& syntax) const {
    return {node_for(syntax), syntax.text, syntax.kind == Kind::string};
  }

  EvaluatorPtr condition(const Syntax& syntax) const {
    return typing_.require(compile(syntax), TypeId::boolean);
  }

 private:
  EvaluatorPtr node_for(const Syntax& syntax) const {
    switch (syntax.kind) {
      case Kind::null:
        return make_null(TypeId::null);
      case Kind::boolean:
        return literal(TypeId::boolean, uint8_t{std::get<bool>(syntax.value)});
      case Kind::integer:
        return literal(TypeId::int64, std::get<int64_t>(syntax.value));
      case Kind::decimal:
        return literal(TypeId::float64, std::get<double>(syntax.value));
      case Kind::string:
        return literal(TypeId::string, Text(syntax.name));
      case Kind::column:
        return column(syntax);
      case Kind::call:
        return call(syntax);
      case Kind::arithmetic:
        return arithmetic(syntax);
      case Kind::concatenation:
        return concatenate(syntax);
      case Kind::comparison:
        return written_comparison(syntax);
      case Kind::conjunction:
        return make_and(conditions(syntax));
      case Kind::disjunction:
        return make_or(conditions(syntax));
      case Kind::is_null:
        return make_call(null_test(), syntax.text, list_of(node_for(syntax.operands[0])));
      case Kind::is_distinct:
        return is_distinct(syntax);
      case Kind::in:
        return in(syntax);
      case Kind::between:
        return between(syntax);
      case Kind::searched_case:
      case Kind::simple_case:
        return choice(syntax);
      case Kind::cast:
      case Kind::try_cast:
        return cast(syntax);
      case Kind::interval:
        break;
    }
    origin_.refuse(syntax.text, "misplaced interval",
                   "it can only be added to or taken from a time; write a multiple as "
                   "INTERVAL (n) MINUTE");
  }

  Operands operands(const Syntax& syntax) const {
    Operands bound;
    for (const Syntax& operand : syntax.operands) bound.push_back(compile(operand));
    return bound;
  }

  Evaluators conditions(const Syntax& syntax) const {
    Evaluators bound;
    for (const Syntax& operand : syntax.operands) bound.push_back(condition(operand));
    return bound;
  }

  // A name in an open schema has no slot.
  static EvaluatorPtr column(const Syntax& syntax) {
    const auto* slot = std::get_if<ColumnSlot>(&syntax.value);
    return slot ? make_column(slot->index, slot->type) : make_null(TypeId::null);
  }

  EvaluatorPtr cast(const Syntax& syntax) const {
    return typing_.cast(compile(syntax.operands[0]), std::get<DataType>(syntax.value), syntax.text,
                        syntax.kind == Kind::cast ? OnFailure::fault : OnFailure::null);
  }

  EvaluatorPtr call(const Syntax& syntax) const {
    if (syntax.name == "NOT") return make_call(negation(), syntax.text, conditions(syntax));
    if (std::ranges::count(generic_functions, syntax.name) == 0) {
      return typing_.call(syntax.name, syntax.text, operands(syntax));
    }
    const bool is_nullif = syntax.name == "nullif";
    if (is_nullif ? syntax.operands.size() != 2 : syntax.operands.empty()) {
      origin_.refuse(syntax.text, "wrong number of arguments to " + syntax.name,
                     is_nullif ? "expected two" : "expected at least one");
    }
    if (is_nullif) return nullif(syntax);
    Evaluators candidates = typing_.unify(operands(syntax));
    if (syntax.name == "coalesce") return make_coalesce(std::move(candidates));
    EvaluatorPtr best = std::move(candidates[0]);
    const Operation better = extremum(syntax.name == "greatest", best->type());
    for (EvaluatorPtr& next : std::span(candidates).subspan(1)) {
      best = make_call(better, syntax.text, list_of(std::move(best), std::move(next)));
    }
    return best;
  }

  EvaluatorPtr nullif(const Syntax& syntax) const {
    Operand subject = compile(syntax.operands[0]);
    const DataType type = subject.type();
    Evaluators equal = list_of(subject_equals(subject, syntax.operands[1]));
    return with_subject(std::move(subject.node),
                        make_case(std::move(equal), list_of(make_null(type), make_subject(type))));
  }

  EvaluatorPtr arithmetic(const Syntax& syntax) const {
    const std::vector<Syntax>& terms = syntax.operands;
    const bool interval_first = terms[0].kind == Kind::interval && syntax.name[0] == '+';
    Operand left = compile(terms[interval_first ? 1 : 0]);
    for (size_t i = 1; i < terms.size(); ++i) {
      const Syntax& right = terms[i == 1 && interval_first ? 0 : i];
      const Text symbol = Text(syntax.name).substr(i - 1, 1);
      const Text text = spanning(terms[0].text, terms[i].text);
      EvaluatorPtr result =
          right.kind == Kind::interval && (symbol == "+" || symbol == "-")
              ? shifted(std::move(left), symbol == "+" ? 1 : -1, right, text)
              : typing_.call(symbol, text, list_of(std::move(left), compile(right)));
      left = {std::move(result), text};
    }
    return std::move(left.node);
  }

  EvaluatorPtr shifted(Operand time, int64_t sign, const Syntax& interval, Text text) const {
    const auto [months, days, ns] = std::get<Interval>(interval.value);
    const Interval step{sign * months, sign * days, sign * ns};
    Evaluators arguments = list_of(typing_.require_time(std::move(time)));
    const DataType type = arguments[0]->type();
    if (interval.operands.empty())
      return make_call(shift_once(type, step), text, std::move(arguments));
    arguments.push_back(typing_.require(compile(interval.operands[0]), TypeId::int64));
    return make_call(shift(type, step), text, std::move(arguments));
  }

  EvaluatorPtr concatenate(const Syntax& syntax) const {
    Evaluators parts;
    for (const Syntax& part : syntax.operands) {
      parts.push_back(typing_.cast(compile(part), TypeId::string, part.text));
    }
    return make_call(concatenation(), syntax.text, std::move(parts));
  }

  // The two sides have one type.
  static EvaluatorPtr compare(Text symbol, Text text, Evaluators sides) {
    const DataType type = sides[0]->type();
    return make_call(comparison(symbol, type), text, std::move(sides));
  }

  static EvaluatorPtr compare_subject(Text symbol, Text text, EvaluatorPtr other) {
    const DataType type = other->type();
    return compare(symbol, text, list_of(make_subject(type), std::move(other)));
  }

  EvaluatorPtr subject_equals(const Operand& subject, const Syntax& other) const {
    // A literal is taken afresh, since each value that it meets may read it as another type.
    Operand left{subject.is_literal ? make_constant(*subject.node->constant())
                                    : make_subject(subject.type()),
                 subject.text, subject.is_literal};
    return compare("=", other.text,
                   typing_.unify_to_compare(list_of(std::move(left), compile(other))));
  }

  EvaluatorPtr written_comparison(const Syntax& syntax) const {
    const auto null = std::ranges::find(syntax.operands, Kind::null, &Syntax::kind);
    if (null != syntax.operands.end() && (syntax.name == "=" || syntax.name == "<>")) {
      origin_.refuse(null->text, "a comparison with NULL is never true",
                     "write IS NULL or IS NOT NULL");
    }
    return compare(syntax.name, syntax.text, typing_.unify_to_compare(operands(syntax)));
  }

  EvaluatorPtr is_distinct(const Syntax& syntax) const {
    Evaluators sides = typing_.unify_to_compare(operands(syntax));
    const DataType type = sides[0]->type();
    return make_call(distinction(type), syntax.text, std::move(sides));
  }

  EvaluatorPtr between(const Syntax& syntax) const {
    Evaluators nodes = typing_.unify_to_compare(operands(syntax));
    return with_subject(std::move(nodes[0]),
                        make_and(list_of(compare_subject(">=", syntax.text, std::move(nodes[1])),
                                         compare_subject("<=", syntax.text, std::move(nodes[2])))));
  }

  // One search among the constants, OR a comparison with each of the other items.
  EvaluatorPtr in(const Syntax& syntax) const {
    Evaluators nodes = typing_.unify_to_compare(operands(syntax));
    const DataType type = nodes[0]->type();
    std::vector<Vector> constants;
    Evaluators terms;
    for (EvaluatorPtr& item : std::span(nodes).subspan(1)) {
      if (item->constant() && item->constant()->has_value(0)) {
        constants.push_back(*item->constant());
      } else {
        terms.push_back(compare_subject("=", syntax.text, std::move(item)));
      }
    }
    if (!constants.empty()) {
      terms.insert(terms.begin(), make_call(membership(type, constants), syntax.text,
                                            list_of(make_subject(type))));
    }
    return with_subject(std::move(nodes[0]), make_or(std::move(terms)));
  }

  EvaluatorPtr choice(const Syntax& syntax) const {
    std::span<const Syntax> rest = syntax.operands;
    Operand subject;
    if (syntax.kind == Kind::simple_case) {
      subject = compile(rest[0]);
      rest = rest.subspan(1);
    }
    Evaluators whens;
    Operands results;
    for (; rest.size() > 1; rest = rest.subspan(2)) {
      whens.push_back(subject.node ? subject_equals(subject, rest[0]) : condition(rest[0]));
      results.push_back(compile(rest[1]));
    }
    results.push_back(compile(rest[0]));
    EvaluatorPtr node = make_case(std::move(whens), typing_.unify(std::move(results)));
    return subject.node ? with_subject(std::move(subject.node), std::move(node)) : std::move(node);
  }

  const Origin& origin_;
  Typing typing_;
};

}  // namespace

void check_functions(const Syntax& syntax, const Origin& origin) {
  if (syntax.kind == Kind::call && is_aggregate(syntax.name)) {
    origin.refuse(syntax.text, "misplaced aggregate " + quote(syntax.name),
                  "it goes in the `select` of an aggregate or a nearby, and not inside another; "
                  "for one row's values, use least or greatest");
  }
  if (syntax.kind == Kind::call && syntax.name != "NOT" && overloads_of(syntax.name).empty() &&
      std::ranges::count(generic_functions, syntax.name) == 0) {
    std::vector<std::string> names = function_names();
    names.insert(names.end(), generic_functions.begin(), generic_functions.end());
    names.insert(names.end(), aggregate_names.begin(), aggregate_names.end());
    std::ranges::sort(names);
    origin.refuse(syntax.text, "unknown function " + quote(syntax.name),
                  suggest(syntax.name, names));
  }
  for (const Syntax& operand : syntax.operands) check_functions(operand, origin);
}

Operand compile(const Syntax& syntax, const Origin& origin) {
  return Compiler(origin).compile(syntax);
}

}  // namespace swell::expr
