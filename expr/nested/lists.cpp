// The functions of lists.
#include <algorithm>

#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/suggestion.hpp"
#include "expr/casts/cast.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

// Makes lists of integers and the like, straight into the workspace.
Vector make_lists_of_words(const Call& call) {
  const size_t most = call.arguments.size() * sizeof word_item(0);
  check_length(most);
  call.work.charge(most * call.rows);
  char* next = call.work.allocate<char>(most * call.rows);
  Text* lists = call.work.allocate<Text>(call.rows);
  for (size_t row = 0; row < call.rows; ++row) {
    const char* start = next;
    for (const Vector& item : call.arguments) {
      if (item.has_value(row)) {
        next = std::ranges::copy(word_item(item.at<int64_t>(row)), next).out;
      } else {
        *next++ = null_tag;
      }
    }
    lists[row] = {start, next};
  }
  return {.values = lists};
}

Operation list_making(CallSite& site) {
  const DataType item = site.types.empty() ? DataType() : site.types[0];
  if (item.layout() == Layout::int64) return {DataType::list_of(item), make_lists_of_words};
  return {DataType::list_of(item),
          by_appending([count = site.types.size()](const Call& call, size_t row, std::string& out) {
            for (const Vector& each : call.arguments.first(count)) {
              append_item(out, each.type, each.datum(row));
              check_length(out.size());
            }
            return true;
          })};
}

// The type of a list's items, or null if the list's own type is null.
DataType item_of(DataType list) { return is_list(list) ? list.item() : DataType(); }

Operation list_length(CallSite& site) {
  return {TypeId::int64, by_row([item = site.types[0].item()](Text list) {
            return static_cast<int64_t>(count_items(list, item));
          })};
}

// Turns a place that may count back from the end into one that counts from 1.
int64_t place_from_start(int64_t place, Text list, DataType item) {
  return place < 0 ? place + 1 + static_cast<int64_t>(count_items(list, item)) : place;
}

// The bytes of the items from one place to another.
Text items_between(Text list, DataType item, int64_t first, int64_t last) {
  ItemReader items(list);
  size_t start = 0;
  size_t end = 0;
  for (int64_t place = 1; place <= last && !items.at_end(); ++place) {
    end += items.skip(item).size();
    if (place < first) start = end;
  }
  return list.substr(start, end - start);
}

// `choose(list, call, row)` gives the bytes of one item, or none.
template <class Choose>
Operation choosing_item(DataType item, Choose choose) {
  return {item, [item, choose](const Call& call) {
            VectorBuilder chosen(item, call.rows, call.work);
            const uint8_t* valid = joint_validity(call);
            for (size_t row = 0; row < call.rows; ++row) {
              if (!valid || valid[row] != 0)
                chosen.set_item(row, choose(call.arguments[0].at<Text>(row), call, row));
            }
            return chosen.vector();
          }};
}

Operation item_extraction(CallSite& site) {
  const DataType item = site.types[0].item();
  return choosing_item(item, [item](Text list, const Call& call, size_t row) {
    const int64_t wanted = call.arguments[1].at<int64_t>(row);
    int64_t left = wanted == -1 ? INT64_MAX : place_from_start(wanted, list, item);
    Text last;
    for (ItemReader items(list); left > 0 && !items.at_end(); --left) last = items.skip(item);
    return left == 0 || wanted == -1 ? last : Text();
  });
}

Prepare extreme_item(bool greatest) {
  return [greatest](CallSite& site) {
    if (site.types[0].item() == TypeId::json) site.types[0] = DataType::list_of(TypeId::float64);
    const DataType item = site.types[0].item();
    return choosing_item(item, [item, greatest](Text list, const Call&, size_t) {
      Text best;
      for (ItemReader items(list); !items.at_end();) {
        const Text next = items.skip(item);
        if (next[0] == value_tag && (best.empty() || (greatest ? next > best : next < best)))
          best = next;
      }
      return best;
    });
  };
}

Operation slicing(CallSite& site) {
  return {site.types[0],
          by_row([item = site.types[0].item()](Text list, int64_t first, int64_t last) {
            return items_between(list, item, place_from_start(first, list, item),
                                 place_from_start(last, list, item));
          })};
}

// The type in which items are compared with the value that is sought.
DataType search_type(const CallSite& site) {
  const DataType item = site.types[0].item();
  const DataType sought = site.types[1];
  // A JSON 5.4 is not 5.
  if (item == TypeId::json)
    return sought == TypeId::int64 ? DataType::decimal(max_precision, 18) : sought;
  if (site.literals[1] && item != TypeId::null) return item;
  if (is_decimal(item) && sought == TypeId::float64) return sought;
  if (const auto both = wider(item, sought)) return *both;
  throw Fault("cannot compare items of " + name_of(item) + " with " + name_of(sought));
}

// The place, from 1, of the first item whose first `compared` bytes are those of `sought`; or 0.
int64_t place_of(Text list, DataType item, Text sought, size_t compared) {
  const size_t length = std::min(sought.size(), compared);
  const size_t telling =
      length - (item.layout() == Layout::text && length > 1 ? 2 : 1);  // Most items differ here.
  int64_t place = 1;
  for (ItemReader items(list); !items.at_end(); ++place) {
    const Text next = items.skip(item);
    if (next.size() == sought.size() && next[telling] == sought[telling] &&
        std::memcmp(next.data(), sought.data(), length) == 0)
      return place;
  }
  return 0;
}

// Gives the place of the first equal item, or only whether there is one.
Prepare searching(bool gives_place) {
  return [gives_place](CallSite& site) {
    const DataType item = search_type(site);
    site.types = {DataType::list_of(item), item};
    const auto search = [item, gives_place, sought = std::string()](const Call& call) mutable {
      // An interval's last bytes only say how it is divided into months and days.
      const size_t compared = item == TypeId::interval ? 1 + sizeof(Int128) : Text::npos;
      const uint8_t* valid = joint_validity(call);
      auto* places = call.work.filled<int64_t>(call.rows, 0);
      auto* found = call.work.filled<uint8_t>(call.rows, 0);
      sought.clear();
      for (size_t row = 0; row < call.rows; ++row) {
        if (valid && valid[row] == 0) continue;
        if (!call.arguments[1].constant || sought.empty())
          append_item(sought.erase(), item, call.arguments[1].datum(row));
        places[row] = place_of(call.arguments[0].at<Text>(row), item, sought, compared);
        found[row] = places[row] > 0;
      }
      return gives_place ? Vector{.values = places, .valid = found}
                         : Vector{.values = found, .valid = valid};
    };
    return Operation{gives_place ? TypeId::int64 : TypeId::boolean, search};
  };
}

// Calls `add` with each item that is not null, and counts them.
size_t for_each_value(Text list, DataType item, auto add) {
  size_t count = 0;
  for (ItemReader items(list); !items.at_end();) {
    const Datum value = items.next(item);
    if (is_null(value)) continue;
    add(value);
    ++count;
  }
  return count;
}

Operation exact_mean(DataType item) {
  return {TypeId::float64, by_row([item](Text list) {
            long double sum = 0;
            const size_t count = for_each_value(list, item, [&](const Datum& value) {
              sum += static_cast<long double>(unscaled(value));
            });
            return static_cast<double>(sum / (static_cast<long double>(count) *
                                              static_cast<long double>(power_of_ten(item.scale))));
          })};
}

Operation float_total(CallSite& site, bool is_mean) {
  const DataType item = site.types[0].item();
  if (!is_number(item) && item != TypeId::json && item != TypeId::null)
    throw Fault("its items are " + name_of(item) + ", and not numbers");
  if (item == TypeId::int64 || is_decimal(item)) return exact_mean(item);
  site.types[0] = DataType::list_of(TypeId::float64);
  return {TypeId::float64, by_row([is_mean](Text list) -> std::optional<double> {
            double sum = 0;
            const size_t count = for_each_value(
                list, TypeId::float64, [&](const Datum& value) { sum += std::get<double>(value); });
            if (count == 0) return std::nullopt;
            return is_mean ? sum / static_cast<double>(count) : sum;
          })};
}

Operation list_total(CallSite& site) {
  const DataType item = site.types[0].item();
  if (item != TypeId::int64 && !is_decimal(item)) return float_total(site, false);
  const DataType result = is_decimal(item) ? DataType::decimal(max_precision, item.scale) : item;
  const auto total = [item, result]<class T>(T) {
    return by_row([item, result](Text list) -> std::optional<T> {
      __int128_t sum = 0;
      bool wrapped = false;
      if (for_each_value(list, item, [&](const Datum& value) {
            wrapped |= __builtin_add_overflow(sum, unscaled(value), &sum);
          }) == 0)
        return std::nullopt;
      if (wrapped || !fits_precision(sum, max_precision) || static_cast<T>(sum) != sum)
        throw Fault("an overflow of " + name_of(result));
      return static_cast<T>(sum);
    });
  };
  return {result, is_decimal(item) ? total(Int128{}) : total(int64_t{})};
}

Operation joining(CallSite& site) {
  site.types[0] = DataType::list_of(TypeId::string);
  return {
      TypeId::string, by_row([](Text list, Text separator) -> std::optional<NewText> {
        std::string& out = blank_draft();
        Text before;
        const size_t count = for_each_value(list, TypeId::string, [&](const Datum& value) {
          check_length(
              out.append(std::exchange(before, separator)).append(std::get<Text>(value)).size());
        });
        return count > 0 || list.empty() ? std::optional(NewText{out}) : std::nullopt;
      })};
}

Prepare list_concatenation(bool skips_nulls) {
  return [skips_nulls](CallSite& site) {
    DataType item;
    for (const DataType list : site.types) {
      const auto both = wider(item, item_of(list));
      if (!both)
        throw Fault("cannot mix items of " + name_of(item) + " with " + name_of(item_of(list)));
      item = *both;
    }
    std::ranges::fill(site.types, DataType::list_of(item));
    return Operation{site.types[0],
                     by_appending([skips_nulls](const Call& call, size_t row, std::string& out) {
                       for (const Vector& list : call.arguments) {
                         if (list.has_value(row)) check_length((out += list.at<Text>(row)).size());
                       }
                       return skips_nulls || !has_null(call, row);
                     })};
  };
}

// Sorts, with nulls last; or else keeps the first of each value, and no null.
Prepare rearranging(bool drops_repeats) {
  return [drops_repeats](CallSite& site) {
    return Operation{site.types[0], by_row([drops_repeats, item = site.types[0].item(),
                                            items = std::vector<Text>()](Text list) mutable {
                       items.clear();
                       for (ItemReader reader(list); !reader.at_end();)
                         items.push_back(reader.skip(item));
                       std::ranges::sort(items, {},
                                         [](Text bytes) { return std::pair(bytes, bytes.data()); });
                       if (drops_repeats) {
                         items.erase(std::unique(items.begin(), items.end()), items.end());
                         std::erase_if(items, [](Text bytes) { return bytes[0] != value_tag; });
                         std::ranges::sort(items, {}, [](Text bytes) { return bytes.data(); });
                       }
                       std::string& out = blank_draft();
                       for (const Text bytes : items) out += bytes;
                       return NewText{out};
                     })};
  };
}

}  // namespace

void add_list_functions(FunctionRegistry& all) {
  using enum TypeId;
  all.add("list_value(x, …)", "A list. Also `[x, …]`.", "[1, NULL, 3]", "[1, NULL, 3]")
      .is(Function::variadic | Function::unifies | Function::sees_nulls)
      .prepares({any_type}, list_making);
  all.add("array_length(list)", "The number of items, as `len` gives it",
          "array_length(['a', NULL])", "2")
      .prepares({any_list}, list_length);
  all["length"].prepares({any_list}, list_length);
  all.add("list_extract(list, n)",
          "The item at a place from 1, or from the end if negative; null if there is none. Also "
          "`list[n]`.",
          "[10, 20, 30][-1]", "30")
      .prepares({any_list, int64}, item_extraction);
  all.add("list_slice(list, first, last)",
          "The items from one place to another. Also `list[first:last]`.", "[10, 20, 30][2:]",
          "[20, 30]")
      .prepares({any_list, int64, int64}, slicing)
      .prepares({json, int64, int64}, [](CallSite&) -> Operation {
        throw Fault("JSON has no parts; make it a list with ::json[]");
      });
  all["[]"]
      .prepares({any_list, int64}, item_extraction)
      .prepares({any_list, int64, int64}, slicing);
  all.add("list_contains array_contains list_has(list, x)",
          "Whether an item equals `x`. Also `x IN list`.", "list_contains(['a', 'b'], 'b')", "true")
      .prepares({any_list, any_type}, searching(false));
  all["contains"].prepares({any_list, any_type}, searching(false));
  all.add("list_position(list, x)", "The place of the first such item, or null",
          "list_position(['a', 'b'], 'b')", "2")
      .prepares({any_list, any_type}, searching(true));
  all.add("list_sum(list)", "The sum of the items that are not null", "list_sum([1, NULL, 3])", "4")
      .prepares({any_list}, list_total);
  all.add("list_avg(list)", "Their mean", "list_avg([1, 2])", "1.5")
      .prepares({any_list}, [](CallSite& site) { return float_total(site, true); });
  all.add("list_min(list)", "The least of them", "list_min([2, 1])", "1")
      .prepares({any_list}, extreme_item(false));
  all.add("list_max(list)", "The greatest of them", "list_max(['a', 'b'])", "b")
      .prepares({any_list}, extreme_item(true));
  all.add("list_sort(list)", "In rising order, with nulls last", "list_sort([2, NULL, 1])",
          "[1, 2, NULL]")
      .prepares({any_list}, rearranging(false));
  all.add("list_distinct(list)", "Without nulls and repeats", "list_distinct([7, NULL, 7])", "[7]")
      .prepares({any_list}, rearranging(true));
  all.add("list_concat(list, …)",
          "Lists end to end. A null list counts as empty, though with `||` it gives null.",
          "list_concat([1], NULL, [2])", "[1, 2]")
      .is(Function::variadic | Function::sees_nulls)
      .prepares({any_list, any_list}, list_concatenation(true));
  all["||"].prepares({any_list}, list_concatenation(false));
  all.add("array_to_string(list, separator)", "The items that are not null, as one text",
          "array_to_string([1, NULL, 3], '-')", "1-3")
      .prepares({any_list, string}, joining);
}

}  // namespace swell::expr
