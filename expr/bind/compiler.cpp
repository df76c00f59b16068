#include "expr/bind/compiler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "data/decimal.hpp"
#include "data/reading.hpp"
#include "data/suggestion.hpp"
#include "expr/bind/clock_readings.hpp"
#include "expr/bind/overloads.hpp"
#include "expr/evaluate/branch.hpp"
#include "expr/functions/comparison.hpp"
#include "expr/functions/manual.hpp"
#include "expr/nested/structs.hpp"
#include "expr/parse/type_parser.hpp"

namespace swell::expr {
namespace {

using Kind = Syntax::Kind;

template <class T>
EvaluatorPtr literal(DataType type, T value) {
  return make_constant({type, &value});
}

// Null if the digits have an exponent, or are too many.
EvaluatorPtr decimal_literal(Text digits) {
  const auto type = decimal_type_of(digits);
  if (!type) return nullptr;
  const __int128_t value = parse_decimal(digits, *type)->unscaled;
  return type->layout() == Layout::int64 ? literal(*type, static_cast<int64_t>(value))
                                         : literal(*type, Int128(value));
}

// DuckDB takes a small integer literal for an INTEGER, and that sets the precision of a result.
EvaluatorPtr exact_form(const Syntax& number) {
  if (number.kind == Kind::decimal) return decimal_literal(number.name);
  const auto* whole = number.kind == Kind::integer ? &std::get<int64_t>(number.value) : nullptr;
  const bool is_small = whole && *whole >= INT32_MIN && *whole <= INT32_MAX;
  return is_small ? literal(DataType::decimal(10, 0), *whole) : nullptr;
}

class Compiler {
 public:
  explicit Compiler(const Origin& origin) : origin_(origin), typing_(origin) {}

  Operand compile(const Syntax& syntax) const {
    if (syntax.kind == Kind::arithmetic) return arithmetic(syntax);
    if (syntax.kind == Kind::call && syntax.name == "-")
      return apply("-", syntax.text, operands(syntax));
    return {node_for(syntax), syntax.text, syntax.kind == Kind::string, exact_form(syntax),
            syntax.kind == Kind::call && syntax.name == "error"};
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
        if (const auto* value = std::get_if<double>(&syntax.value))
          return literal(TypeId::float64, *value);
        return decimal_literal(syntax.name);
      case Kind::string:
        return literal(TypeId::string, Text(syntax.name));
      case Kind::column:
        return column(syntax);
      case Kind::call:
        return call(syntax);
      case Kind::arithmetic:
        return arithmetic(syntax).node;
      case Kind::structure:
      case Kind::object:
        return structure(syntax);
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
        return interval(syntax);
      case Kind::ordering:
      case Kind::filter:
      case Kind::frame:
      case Kind::subquery:
        break;
    }
    origin_.refuse(syntax.text, "misplaced ORDER BY or FILTER", "only an aggregate takes one");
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
    Operand operand = compile(syntax.operands[0]);
    DataType to = std::get<DataType>(syntax.value);
    // A time that is known to need microseconds keeps them.
    std::string unused;
    const auto reads_as = [&](DataType type) {
      return !is_null(read_scalar(operand.literal(), type, Strictness::cast, unused));
    };
    if (to == TypeId::timestamp &&
        (operand.is_literal ? !reads_as(to) && reads_as(TypeId::timestamp_us)
                            : operand.type() == TypeId::timestamp_us))
      to = TypeId::timestamp_us;
    return typing_.cast(std::move(operand), to, syntax.text,
                        syntax.kind == Kind::cast ? OnFailure::fault : OnFailure::null);
  }

  EvaluatorPtr call(const Syntax& syntax) const {
    const std::string& name = syntax.name;
    if (name == "NOT") return make_call(negation(), syntax.text, conditions(syntax));
    if (name == "timezone" && syntax.operands.size() == 2 && is_clock_reading(syntax.operands[1]))
      return bind_call(typing_, "AT TIME ZONE", syntax.text, operands(syntax));
    const Function& function = *find_function(name, origin_);
    if (!function.overloads.empty()) return bind_call(typing_, name, syntax.text, operands(syntax));

    // The rest compute only the arguments that they need.
    const std::vector<Syntax>& given = syntax.operands;
    const size_t wanted = name == "try" ? 1 : name == "if" ? 3 : 2;
    if (name == "coalesce" ? given.empty() : given.size() != wanted) {
      origin_.refuse(syntax.text, "wrong number of arguments to " + name,
                     "expected " + name + std::string(function.parameters));
    }
    if (name == "nullif") return nullif(syntax);
    if (name == "try") return make_try(node_for(given[0]));
    if (name != "if") return make_coalesce(typing_.unify(operands(syntax)));
    return make_case(list_of(condition(given[0])),
                     typing_.unify(list_of(compile(given[1]), compile(given[2]))));
  }

  EvaluatorPtr structure(const Syntax& syntax) const {
    const bool has_marker = syntax.kind == Kind::object;
    Evaluators values;
    std::vector<Member> members;
    for (const Syntax& operand : syntax.operands) values.push_back(node_for(operand));
    for (size_t i = has_marker ? 1 : 0; i < values.size(); ++i)
      members.push_back({syntax.names[i], values[i]->type()});
    const DataType type = checked_struct(std::move(members), origin_, syntax.text);
    return make_call(struct_packing(type, has_marker), syntax.text, std::move(values));
  }

  EvaluatorPtr nullif(const Syntax& syntax) const {
    Operand subject = compile(syntax.operands[0]);
    const DataType type = subject.type();
    Evaluators equal = list_of(subject_equals(subject, syntax.operands[1]));
    return with_subject(std::move(subject.node),
                        make_case(std::move(equal), list_of(make_null(type), make_subject(type))));
  }

  // Keeps the exact form too, so that `discount > 0.06 - 0.01` is exact if `discount` is a decimal.
  Operand apply(Text symbol, Text text, Operands sides) const {
    Operands exact;
    for (const Operand& side : sides) {
      if (side.exact) exact.push_back({make_constant(*side.exact->constant()), side.text});
    }
    const bool stays_exact =
        exact.size() == sides.size() && (symbol == "+" || symbol == "-" || symbol == "*");
    Operand result{bind_call(typing_, symbol, text, std::move(sides)), text};
    if (stays_exact) result.exact = bind_call(typing_, symbol, text, std::move(exact));
    if (stays_exact && !(result.exact->constant() && is_decimal(result.exact->type())))
      result.exact = nullptr;
    return result;
  }

  Operand arithmetic(const Syntax& syntax) const {
    const std::vector<Syntax>& terms = syntax.operands;
    Operand left = compile(terms[0]);
    for (size_t i = 1; i < terms.size(); ++i) {
      left = apply(syntax.names[i - 1], spanning(terms[0].text, terms[i].text),
                   list_of(std::move(left), compile(terms[i])));
    }
    left.text = syntax.text;
    return left;
  }

  EvaluatorPtr interval(const Syntax& syntax) const {
    Operand step{literal(TypeId::interval, std::get<Interval>(syntax.value)), syntax.text};
    if (syntax.operands.empty()) return std::move(step.node);
    Operand count = compile(syntax.operands[0]);
    const Interval unit = std::get<Interval>(syntax.value);
    // As in DuckDB, only seconds and milliseconds may have a fraction.
    if (!is_number(count.type()) || (unit.ns != ns_per_second && unit.ns != ns_per_second / 1000))
      count = {typing_.require(std::move(count), TypeId::int64), syntax.operands[0].text};
    return bind_call(typing_, "*", syntax.text, list_of(std::move(step), std::move(count)));
  }

  // Blobs stay blobs and lists stay lists. Anything else becomes text.
  EvaluatorPtr concatenate(const Syntax& syntax) const {
    Operands parts = operands(syntax);
    const auto is_among_parts = [&](auto holds) {
      return std::ranges::any_of(parts, holds, &Operand::type);
    };
    const bool has_text = is_among_parts([](DataType type) { return type == TypeId::string; });
    if (has_text ||
        !is_among_parts([](DataType type) { return is_list(type) || type == TypeId::blob; })) {
      for (Operand& part : parts) {
        const Text text = part.text;
        part = {typing_.convert(std::move(part), TypeId::string), text};
      }
    }
    return bind_call(typing_, "||", syntax.text, std::move(parts));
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
    if (null != syntax.operands.end() && !is_parameter(*null) &&
        (syntax.name == "=" || syntax.name == "<>")) {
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
  if (syntax.kind == Kind::frame) {
    origin.refuse(syntax.text, "misplaced OVER",
                  "it follows an aggregate or a window function in the `select` of an over");
  }
  if (syntax.kind == Kind::call && is_aggregate(syntax.name)) {
    origin.refuse(
        syntax.text, "misplaced aggregate " + quote(syntax.name),
        "it goes in the `select` of an aggregate, an over or a nearby, and not inside another; "
        "for one row's values, use least or greatest");
  }
  if (syntax.kind == Kind::call && syntax.name != "NOT" && !find_function(syntax.name, origin)) {
    origin.refuse(syntax.text, "unknown function " + quote(syntax.name),
                  advice_on_function(syntax.name));
  }
  if (syntax.kind == Kind::call && std::holds_alternative<bool>(syntax.value))
    origin.refuse(syntax.text, "DISTINCT in " + syntax.name, "only an aggregate takes it");
  for (const Syntax& operand : syntax.operands) check_functions(operand, origin);
}

Operand compile(const Syntax& syntax, const Origin& origin) {
  return Compiler(origin).compile(syntax);
}

}  // namespace swell::expr
