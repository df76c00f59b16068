#include "operators/map.hpp"

#include "data/error.hpp"
#include "expr/bind/binder.hpp"
#include "expr/bind/select_list.hpp"

namespace swell {
namespace {

class Map final : public Operator {
 public:
  explicit Map(const std::vector<std::string>& select) : items_(expr::parse_select(select)) {
    if (select.empty()) throw QueryError("select", "found no items: expected at least one");
    for (const auto& [origin, item] : items_) {
      if (item.expression) expr::check_functions(*item.expression, origin);
    }
  }

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    const Schema& input = inputs[0];
    const expr::Scope scope(input);
    bool open = false;
    for (const expr::Selected& selected : items_) {
      if (selected.item.expression) {
        list_.add(selected, scope);
        continue;
      }
      open |= input.open;
      for (size_t i = 0; i < input.fields.size(); ++i)
        list_.pass(i, input.fields[i], selected.origin.key());
    }
    return {list_.finish(input.fields.size(), input.timing, open)};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    list_.run(batch, output);
  }

 private:
  std::vector<expr::Selected> items_;
  expr::SelectList list_;
};

}  // namespace

std::unique_ptr<Operator> make_map(const std::vector<std::string>& select) {
  return std::make_unique<Map>(select);
}

}  // namespace swell
