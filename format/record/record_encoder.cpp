#include "format/record/record_encoder.hpp"

namespace swell {
namespace {

class LineEncoder final : public RecordEncoder {
 public:
  explicit LineEncoder(std::unique_ptr<RowWriter> lines) : lines_(std::move(lines)) {}

  bool append(std::string& out, std::span<const Column> columns, size_t row) override {
    const size_t before = out.size();
    lines_->append(out, columns, row);
    if (out.size() == before) return false;
    out.pop_back();
    return true;
  }

 private:
  std::unique_ptr<RowWriter> lines_;
};

}  // namespace

MakeEncoder line_encoders(OutputFormatPtr format) {
  return [format = std::move(format)](const Schema& schema, const StopEvent&) {
    return std::make_unique<LineEncoder>(format->make_writer(schema));
  };
}

}  // namespace swell
