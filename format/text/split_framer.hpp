// Converts the bytes of one split of a PushConnector to UTF-8, holds back the unfinished row, and
// passes whole rows to a SplitMerger.
#pragma once

#include <memory>
#include <string>

#include "format/bytes/encoding.hpp"
#include "format/text/split_merger.hpp"

namespace swell {

class SplitFramer final : public SplitConsumer {
 public:
  SplitFramer(SplitMerger& merger, const Split& split);

  void add(std::string_view bytes) override;
  void end() override;
  void cut(const std::string& reason) override;
  size_t held() const override { return held_.size(); }
  std::string save() const override;
  void restore(const std::string& saved) override;

 private:
  void add_text(std::string_view text);
  void pass_on(bool at_end);
  bool start(bool at_end);
  bool find_format(bool at_end);
  bool cut_at_stray_quote();

  SplitMerger& merger_;
  std::shared_ptr<SplitState> split_;
  TextDecoder decoder_;
  std::string head_;  // The lines that the dialect was found from, with any header.
  std::string held_;
  std::unique_ptr<RowSplitter> splitter_;  // Null until the dialect is known.
  bool skipping_ = false;                  // The rest of a line that was cut is still to come.
  uint64_t warned_of_line_ = 0;
};

}  // namespace swell
