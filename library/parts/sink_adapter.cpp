#include "library/parts/adapters.hpp"
#include "library/parts/setup.hpp"

namespace swell {
namespace {

class SinkAdapter final : public Sink {
 public:
  SinkAdapter(Setting part, Program::Make<RowSink> make)
      : part_(std::move(part)), make_(std::move(make)) {}

  void bind(const Schema& schema) override {
    Setup::Context context{part_, &schema, false};
    sink_ = set_up(make_, context);
  }

  void write(const Batch& batch, Instant /*now*/) override {
    call_user<std::runtime_error>([&] {
      for (uint32_t place = 0; place < batch.size(); ++place) sink_->write(Row(batch, place));
    });
  }

  void open() override { call(&RowSink::open); }
  void flush() override { call(&RowSink::flush); }
  void close() override { call(&RowSink::close); }
  void succeed() override { call(&RowSink::commit); }

 private:
  void call(void (RowSink::*step)()) {
    call_user<std::runtime_error>([&] { (*sink_.*step)(); });
  }

  Setting part_;
  Program::Make<RowSink> make_;
  std::unique_ptr<RowSink> sink_;
};

}  // namespace

std::unique_ptr<Sink> adapt_sink(const Setting& part, const Program::Make<RowSink>& make) {
  return std::make_unique<SinkAdapter>(part, make);
}

}  // namespace swell
