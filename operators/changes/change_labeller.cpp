#include "data/change_buffer.hpp"
#include "data/column_builder.hpp"
#include "data/gather.hpp"
#include "operators/changes/updating.hpp"

namespace swell {
namespace {

class ChangeLabeller final : public Operator {
 public:
  ChangeLabeller(const Schema& input, const SignLabels& labels)
      : fields_(input.fields.size()), has_signs_(input.has_changes()), labels_(labels) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const int64_t* signs = has_signs_ ? batch.columns[fields_].as<int64_t>() : nullptr;
    const auto columns = arena_.allocate<Column>(1 + fields_);
    columns[0] = build_column<Text>(Layout::text, batch.size(), arena_, [&](size_t i) {
      const int64_t sign = signs ? signs[batch.rows[i]] : 1;
      return std::optional(labels_[static_cast<size_t>(sign - replaced_sign)]);
    });
    for (size_t i = 0; i < fields_; ++i)
      columns[1 + i] = gather(batch.columns[i], batch.rows, arena_);
    if (batch.rows.is_prefix()) arena_.keep(batch);
    output.emit(0, arena_.seal(columns, Selection::all(batch.size())));
  }

 private:
  size_t fields_;
  bool has_signs_;
  SignLabels labels_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_change_labeller(const Schema& input, const SignLabels& labels) {
  return std::make_unique<ChangeLabeller>(input, labels);
}

}  // namespace swell
