// The registry of functions, aggregates and operators. An entry has all there is to know of one:
// its help, an example that the tests run, and its overloads.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "data/keys.hpp"
#include "expr/evaluate/operation.hpp"
#include "expr/parse/origin.hpp"

namespace swell {
class Accumulator;
}

namespace swell::expr {

// As parameters, these stand for every type of their kind. So does TypeId::decimal.
inline constexpr DataType any_type = TypeId::null;
inline constexpr DataType any_list = TypeId::list;
inline constexpr DataType any_struct = TypeId::structure;

// What the groups of an aggregate are asked to do.
enum class Upkeep {
  once,        // Take rows, and give a result at the end.
  running,     // Give a result again and again, at a cost that does not grow with their rows.
  retracting,  // The same, and give rows back.
};

// One call, for which an overload has been chosen.
struct CallSite {
  // The arguments' types. An overload may change one, and the argument is then cast to it. An
  // overload may also drop the last arguments, which are then not computed.
  std::vector<DataType> types = {};
  std::vector<const Vector*> constants = {};  // Null where an argument is not constant.
  std::vector<bool> literals = {};            // True for a string in quotes.
  // An aggregate resets each of these two if it sees to that itself, and is otherwise given a
  // Replay. The order is absent if it does not matter, and has no keys if it is only by time.
  bool distinct = false;
  std::optional<std::vector<SortKey>> order = {};
  Upkeep upkeep = Upkeep::once;

  // The argument's value, if it is a constant string.
  std::optional<Text> text(size_t argument) const;
  // The same for a constant that must be given. Each throws a Fault that names `what`.
  Text required_text(size_t argument, Text what) const;
  Datum required(size_t argument, Text what) const;
};

// Each throws Fault if a constant or a type is wrong.
using Prepare = std::function<Operation(CallSite&)>;
using Accumulate = std::function<std::unique_ptr<Accumulator>(CallSite&)>;

struct Overload {
  std::vector<DataType> parameters;
  Operation operation = {};
  Prepare prepare = {};        // If present, it makes the operation for one call.
  Accumulate accumulate = {};  // Only an aggregate has this.
};

struct Function {
  enum Trait : uint8_t {
    variadic = 1,    // The last parameter of each overload stands for any number of arguments.
    sees_nulls = 2,  // A null argument need not give null.
    unifies = 4,     // The arguments are first given one type.
    aggregate = 8,
    depends_on_order = 16,  // An aggregate's result may change with the order of its rows.
  };

  // These return the entry, so that they can be chained.
  Function& is(unsigned more_traits);
  Function& takes(std::vector<DataType> parameters, Operation operation);
  Function& takes(std::vector<DataType> parameters, DataType result, VectorFunction kernel);
  Function& prepares(std::vector<DataType> parameters, Prepare prepare);
  Function& accumulates(std::vector<DataType> parameters, Accumulate accumulate);

  bool has(Trait trait) const { return (traits & trait) != 0; }

  Text family;
  std::vector<std::string> names;  // The first is the proper one.
  Text parameters;                 // For the manual, in brackets.
  Text help;
  Text example;
  Text answer;  // As CAST writes it. That of an aggregate is for `aggregate_example_rows`.
  unsigned traits = 0;
  // The preferred one comes first. A form such as `coalesce`, which the compiler builds, has none.
  std::vector<Overload> overloads = {};
};

inline constexpr Text aggregate_example_rows = "(1, 'a'), (2, 'b'), (2, 'c'), (7, NULL)";

class FunctionRegistry {
 public:
  void begin_family(Text family) { family_ = family; }

  // `usage` is the names and the parameters: "ceil ceiling(x)".
  Function& add(Text usage, Text help, Text example, Text answer);
  // Any family may add overloads to an operator, or to a function that has been added.
  Function& operator[](Text name);

  // By a name in lower case, or an operator's symbol. Null if there is none.
  const Function* find(Text name) const;
  // Without the operators, in the order in which they were added.
  std::vector<const Function*> documented() const;

 private:
  Text family_;
  std::vector<std::unique_ptr<Function>> functions_;
  std::map<std::string, Function*, std::less<>> by_name_;
};

const FunctionRegistry& functions();

// A built-in one, or one of the text's externals. Null if there is none.
const Function* find_function(Text name, const Origin& origin);

inline bool is_aggregate(Text name) {
  const Function* function = functions().find(name);
  return function && function->has(Function::aggregate);
}

}  // namespace swell::expr
