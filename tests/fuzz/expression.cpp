// Any text is refused as an expression, or is computed for a few rows of every type.
#include <array>

#include "data/error.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/batch_builder.hpp"
#include "operators/map.hpp"
#include "plan/clauses/select_list.hpp"

namespace swell::fuzz {
namespace {

const Schema& schema() {
  static const Schema columns{{{"i", TypeId::int64},
                               {"f", TypeId::float64},
                               {"s", TypeId::string},
                               {"b", TypeId::boolean},
                               {"d", TypeId::date},
                               {"t", TypeId::timestamp},
                               {"j", TypeId::json}}};
  return columns;
}

Batch some_rows() {
  BatchBuilder builder(schema().fields, {});
  using Row = std::array<const char*, 7>;
  for (const Row& row :
       {Row{"7", "2.5", "é b", "true", "2024-03-10", "2024-03-10T05:00Z", "[1]"},
        Row{"-9223372036854775808", "-1e308", "%", "false", "0001-01-01", "2262-04-11", "{}"},
        Row{}}) {
    std::vector<Cell> cells;
    for (const char* text : row) cells.push_back(text ? Cell{text, Cell::Kind::bare} : Cell());
    builder.add(cells);
  }
  return builder.finish();
}

struct Nowhere final : Output {
  void emit(Port /*port*/, Batch /*batch*/) override {}
};

void compute(const std::string& text) try {
  static const Batch rows = some_rows();
  const std::vector<Selected> items = parse_select({text}, {});
  check_functions(items);
  if (!items[0].item.expression) return;
  SelectList list(schema());
  list.add(items[0]);
  Nowhere nowhere;
  make_map(list.columns())->on_batch(0, rows, nowhere);
} catch (const QueryError&) {
  return;
} catch (const RowError&) {
  return;
}

}  // namespace
}  // namespace swell::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // A query is JSON, whose reader has seen to the encoding.
  if (const std::string text(data, data + size); swell::is_utf8(text)) swell::fuzz::compute(text);
  return 0;
}
