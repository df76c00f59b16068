// The aggregates that string their values together. Both leave the order of the rows to a Replay.
#include "data/items.hpp"
#include "data/limits.hpp"
#include "expr/aggregates/fold.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

struct Joined {
  DataType item;  // The type of the list's items, or null if the result is text.
  std::string separator = {};
  bool has_rows = false;
  std::string bytes = {};

  void add(EventTime /*time*/, Text text) {
    if (std::exchange(has_rows, true)) bytes += separator;
    check_length((bytes += text).size());
  }
  void add(EventTime /*time*/, const DatumOrNull& value) {
    has_rows = true;
    append_item(bytes, item, value);
    check_length(bytes.size());
  }
  void merge(const Joined& other) {
    if (other.has_rows) add(0, other.bytes);
  }
  std::optional<Text> result() const {
    return has_rows ? std::optional<Text>(bytes) : std::nullopt;
  }

  size_t heap_bytes() const { return heap_cost(bytes); }
  void save(ByteWriter& out) const {
    if (has_rows) out.put_text(bytes);
  }
  void load(ByteReader& in) {
    if (in.remaining() > 0) add(0, in.get_text());
  }
};

AccumulatorPtr join_texts(CallSite& site) {
  const Text separator = site.types.size() > 1 ? site.required_text(1, "the separator") : ",";
  site.types = {TypeId::string};
  return fold<Text>(Joined{{}, std::string(separator)}, TypeId::string, own_result);
}

}  // namespace

void add_list_aggregates(FunctionRegistry& all) {
  all.add("list array_agg(x)", "A list of the values, with the nulls.",
          "list(DISTINCT x ORDER BY x DESC)", "[7, 2, 1]")
      .is(Function::depends_on_order)
      .accumulates({any_type}, [](CallSite& site) {
        if (depth_of(site.types[0]) >= max_nesting)
          throw Fault("the list would be nested too deeply");
        return fold<DatumOrNull>(Joined{site.types[0]}, DataType::list_of(site.types[0]),
                                 own_result);
      });
  all.add("string_agg listagg(x[, separator])",
          "The values as text, with commas or `separator` between.",
          "string_agg(s, '+') FILTER (WHERE x > 1)", "b+c")
      .is(Function::depends_on_order)
      .accumulates({any_type}, join_texts)
      .accumulates({any_type, TypeId::string}, join_texts);
}

}  // namespace swell::expr
