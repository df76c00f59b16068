#include "expr/functions/comparison.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "data/items.hpp"
#include "expr/evaluate/mask.hpp"

namespace swell::expr {
namespace {

template <class T, class Relation>
VectorFunction relation(Relation holds) {
  if constexpr (sizeof(T) > sizeof(int64_t)) {
    return by_row([holds](T a, T b) { return holds(a, b); });
  } else {
    return by_sweep<T, uint8_t>([holds](T a, T b, uint8_t& out) {
      out = holds(a, b);
      return uint64_t{0};
    });
  }
}

template <class T>
VectorFunction relation_named(Text symbol) {
  if (symbol == "=") return relation<T>(std::equal_to());
  if (symbol == "<>") return relation<T>(std::not_equal_to());
  if (symbol == "<") return relation<T>(std::less());
  if (symbol == "<=") return relation<T>(std::less_equal());
  if (symbol == ">") return relation<T>(std::greater());
  return relation<T>(std::greater_equal());
}

// A binary search whose steps do not branch on the data. `sorted` is not empty.
template <class Owned, class T>
bool holds(const std::vector<Owned>& sorted, T value) {
  const Owned* first = sorted.data();
  for (size_t count = sorted.size(); count > 1; count -= count / 2) {
    first += T(first[count / 2]) <= value ? count / 2 : 0;
  }
  return T(*first) == value;
}

// JSON is ordered by its sort keys, and so its numbers as numbers.
Text json_key(Text json, std::string& key) {
  append_key(key.erase(), TypeId::json, json);
  return key;
}

bool is_less_json(Text a, Text b) {
  thread_local std::string other;
  return json_key(a, blank_draft()) < json_key(b, other);
}

template <class T>
Vector pick_extreme(const Call& call, auto is_better) {
  T* values = call.work.filled(call.rows, T{});
  auto* valid = call.work.filled<uint8_t>(call.rows, 0);
  for (const Vector argument : call.arguments) {
    for (size_t i = 0; i < call.rows; ++i) {
      const T value = argument.at<T>(i);
      if (!argument.has_value(i)) continue;
      values[i] = valid[i] == 0 || is_better(value, values[i]) ? value : values[i];
      valid[i] = 1;
    }
  }
  const bool may_be_null = std::ranges::all_of(call.arguments, &Vector::valid);
  return {.values = values, .valid = may_be_null ? valid : nullptr};
}

template <class T>
Vector distinguish(const Call& call) {
  const Vector a = call.arguments[0];
  const Vector b = call.arguments[1];
  auto* values = call.work.allocate<uint8_t>(call.rows);
  for (size_t i = 0; i < call.rows; ++i) {
    values[i] = a.has_value(i) != b.has_value(i) || (a.has_value(i) && a.at<T>(i) != b.at<T>(i));
  }
  return {.values = values};
}

const uint8_t* inverse(Mask mask, Workspace& work) {
  auto* values = work.filled<uint8_t>(mask.size(), 1);
  subtract({values, mask.size()}, mask);
  return values;
}

}  // namespace

Operation comparison(Text symbol, DataType type) {
  if (type == TypeId::json && symbol != "=" && symbol != "<>") {
    return {TypeId::boolean,
            by_row([is_strict = symbol.size() == 1, rises = symbol[0] == '<'](Text a, Text b) {
              return is_strict == (rises == is_strict ? is_less_json(a, b) : is_less_json(b, a));
            })};
  }
  return {TypeId::boolean,
          visit_layout(type.layout(), [&]<class T>(T) { return relation_named<T>(symbol); }),
          type.layout() != Layout::text};
}

Operation membership(DataType type, std::span<const Vector> constants) {
  return visit_layout(type.layout(), [&]<class T>(T) {
    std::vector<std::conditional_t<std::is_same_v<T, Text>, std::string, T>> sorted;
    for (const Vector& constant : constants) sorted.emplace_back(constant.at<T>(0));
    std::ranges::sort(sorted);
    return Operation{TypeId::boolean, by_row([sorted](T value) { return holds(sorted, value); })};
  });
}

Operation extremum(bool greatest, DataType type) {
  const auto by = [&]<class T>(T, auto is_less) {
    return Operation{type, [greatest, is_less](const Call& call) {
                       return pick_extreme<T>(call, [&](T a, T b) {
                         return greatest ? is_less(b, a) : is_less(a, b);
                       });
                     }};
  };
  if (type == TypeId::json) return by(Text(), is_less_json);
  return visit_layout(type.layout(), [&](auto zero) { return by(zero, std::less()); });
}

Operation negation() {
  const auto kernel = [](const Call& call) {
    const Vector& truth = call.arguments[0];
    return Vector{.values = inverse({truth.as<uint8_t>(), call.rows}, call.work),
                  .valid = truth.valid};
  };
  return {TypeId::boolean, kernel, true};
}

Operation null_test() {
  const auto kernel = [](const Call& call) {
    return Vector{.values =
                      inverse(where_valid(call.arguments[0], call.rows, call.work), call.work)};
  };
  return {TypeId::boolean, kernel, true};
}

Operation distinction(DataType type) {
  return {TypeId::boolean,
          visit_layout(type.layout(), []<class T>(T) { return VectorFunction(distinguish<T>); })};
}

}  // namespace swell::expr
