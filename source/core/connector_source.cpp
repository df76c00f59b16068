#include "source/core/connector_source.hpp"

#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "format/core/split_ledger.hpp"
#include "transport/core/invariant.hpp"

namespace swell {
namespace {

const Format& reading_format(const ReadOptions& options) {
  ensure(options.format || !options.candidates.empty(), "a source has a format or candidates");
  return options.format ? *options.format : *options.candidates.front();
}

class ConnectorSource final : public Scanner {
 public:
  ConnectorSource(std::unique_ptr<Connector> connector, ReadOptions options)
      : options_(std::move(options)),
        connector_(std::move(connector)),
        reader_(reading_format(options_).make_reader(*connector_, options_)) {}

  ConnectorSource(const ConnectorSource& first, std::unique_ptr<PullConnector> files)
      : options_(first.options_) {
    reader_ = first.reader_->sibling(*files);
    connector_ = std::move(files);
  }

  std::unique_ptr<Scanner> sibling() const override {
    return std::make_unique<ConnectorSource>(
        *this, dynamic_cast<const PullConnector&>(*connector_).sibling());
  }
  void take_share(SourceShare share) override { reader_->take_share(share); }
  void skip_by(const std::vector<RangeTest>& tests) override { reader_->skip_by(tests); }

  bool start_from(const std::string& position) override { return reader_->start_from(position); }
  bool can_save() override { return reader_->can_save(); }
  void save(StateWriter& out) override { reader_->save(out); }

  SourceDescription open() override {
    if (options_.columns.size() > max_columns)
      throw QueryError("columns", fmt::format("more than the limit of {} columns", max_columns));
    connector_->discover();
    if (options_.is_table && !connector_->is_replayable()) {
      throw QueryError("path",
                       "a table must be a regular file, and " + connector_->name() + " is not");
    }
    Schema schema = reader_->open();
    return {std::move(schema), reader_->findings(), SplitLedger::digest_of(connector_->splits())};
  }

  void settle(const Schema& schema) override { reader_->settle(schema); }

  Pulled pull(Instant /*now*/) override { return reader_->pull(); }

  void stop() override {
    if (!options_.is_table) reader_->stop();
  }

  std::string place_of(uint32_t row) const override { return reader_->place_of(row); }
  void reject(uint32_t row, const std::string& why) override { reader_->reject(row, why); }
  double intake() const override { return reader_->intake(); }
  Backlog backlog(Instant /*now*/) override {
    return {.bytes = reader_->unread_bytes().value_or(connector_->unread_bytes())};
  }
  uint64_t skipped_rows() const override { return reader_->skipped_rows(); }

 private:
  ReadOptions options_;
  std::unique_ptr<Connector> connector_;
  std::unique_ptr<BatchReader> reader_;
};

}  // namespace

std::unique_ptr<Scanner> make_connector_source(std::unique_ptr<Connector> connector,
                                               ReadOptions options) {
  return std::make_unique<ConnectorSource>(std::move(connector), std::move(options));
}

}  // namespace swell
