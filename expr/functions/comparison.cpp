#include "expr/functions/comparison.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "expr/evaluate/mask.hpp"

namespace swell::expr {
namespace {

template <class T, class Relation>
VectorFunction relation(Relation holds) {
  if constexpr (std::is_same_v<T, Text>) {
    return by_row([holds](Text a, Text b) { return holds(a, b); });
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

template <class T>
Vector pick_extreme(bool greatest, const Call& call) {
  const Vector a = call.arguments[0];
  const Vector b = call.arguments[1];
  T* values = call.work.allocate<T>(call.rows);
  auto* valid = call.work.allocate<uint8_t>(call.rows);
  for (size_t i = 0; i < call.rows; ++i) {
    const T first = a.at<T>(i);
    const T second = b.at<T>(i);
    const bool better = greatest ? first < second : second < first;
    values[i] = b.has_value(i) && (better || !a.has_value(i)) ? second : first;
    valid[i] = a.has_value(i) || b.has_value(i);
  }
  return {.values = values, .valid = a.valid && b.valid ? valid : nullptr};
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
  return {TypeId::boolean,
          visit_layout(type.layout(), [&]<class T>(T) { return relation_named<T>(symbol); }),
          !is_text(type)};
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
  return visit_layout(type.layout(), [&]<class T>(T) {
    return Operation{type,
                     [greatest](const Call& call) { return pick_extreme<T>(greatest, call); }};
  });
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
