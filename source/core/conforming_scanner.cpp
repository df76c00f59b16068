#include "source/core/conforming_scanner.hpp"

#include <optional>

#include "data/arena.hpp"

namespace swell {

namespace {

class ConformingScanner final : public Scanner {
 public:
  explicit ConformingScanner(std::unique_ptr<Scanner> scanner) : scanner_(std::move(scanner)) {}

  SourceDescription open() override {
    SourceDescription found = scanner_->open();
    own_ = found.schema;
    return found;
  }

  void settle(const Schema& wanted) override {
    for (Field& field : own_.fields) field.pruned = true;
    for (const Field& field : wanted.fields) {
      places_.push_back(field.layout() == Layout::none ? std::nullopt : own_.find(field.name));
      if (places_.back()) own_.fields[*places_.back()] = field;
    }
    scanner_->settle(own_);
  }

  Pulled pull(Instant now) override {
    Pulled pulled = scanner_->pull(now);
    const auto* batch = std::get_if<Batch>(&pulled);
    if (!batch) return pulled;
    const auto columns = arena_.allocate<Column>(places_.size());
    for (size_t i = 0; i < columns.size(); ++i)
      columns[i] = places_[i] ? batch->columns[*places_[i]] : Column();
    arena_.keep(*batch);
    return arena_.seal(columns, batch->rows);
  }

  void stop() override { scanner_->stop(); }
  Backlog backlog(Instant now) override { return scanner_->backlog(now); }
  uint64_t skipped_rows() const override { return scanner_->skipped_rows(); }

 private:
  std::unique_ptr<Scanner> scanner_;
  Schema own_;
  std::vector<std::optional<size_t>> places_;  // In `own_`, of each wanted field.
  Arena arena_;
};

}  // namespace

std::unique_ptr<Scanner> make_conforming_scanner(std::unique_ptr<Scanner> scanner) {
  return std::make_unique<ConformingScanner>(std::move(scanner));
}

}  // namespace swell
