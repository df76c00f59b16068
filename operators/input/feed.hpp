// Joins live input from several origins into one stream of whole rows, so that rows never mix.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "operators/input/decoder.hpp"
#include "operators/input/origin.hpp"
#include "operators/input/row_splitter.hpp"
#include "operators/input/text_options.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

class Feed {
 public:
  virtual ~Feed() = default;

  // For messages.
  virtual std::string name() const = 0;
  // Finds what is wrong without starting anything. Throws QueryError.
  virtual void probe() const {}

  // `options` must outlive this.
  void open(const TextOptions& options);
  // Readable when more may have come.
  int descriptor() const { return epoll_.get(); }
  // Never waits, and may give nothing though more has come.
  size_t read(std::span<char> room);
  // Takes in what is waiting, and no more after that.
  void stop();

  // Known once there is a piece.
  std::optional<TextFormat> format() const { return format_; }
  // That of the first origin to have a row. The others share its delimiter.
  const std::optional<Dialect>& dialect() const { return dialect_; }
  // Of all that read() has given or is about to. The reader drops those that it is done with.
  std::deque<Piece> pieces;

 protected:
  // The bytes of one origin.
  class Inflow {
   public:
    Inflow(Feed& feed, InputOrigin origin);

    void add(std::string_view bytes);
    // Its last row needs no line end.
    void end();
    // What there is of a row is a bad row, for this reason.
    void cut(const std::string& reason);
    size_t held() const { return held_.size(); }

   private:
    void decode(std::string_view bytes, bool at_end);
    void add_text(std::string_view text);
    void pass_on(bool at_end);
    bool start(bool at_end);
    bool find_format(bool at_end);
    bool cut_at_stray_quote();

    Feed* feed_;
    std::shared_ptr<InputOrigin> origin_;
    std::string undecoded_;
    DecoderChoice decoder_;
    std::string held_;
    std::optional<RowSplitter> splitter_;
    bool skipping_ = false;  // The rest of a line that was cut.
    uint64_t warned_of_line_ = 0;
  };

  virtual void start() = 0;
  // Reads a bounded amount, given the watched descriptors that are ready.
  virtual void gather(std::span<const int> ready) = 0;
  virtual void gather_last() = 0;

  void watch(int descriptor);
  void unwatch(int descriptor);

 private:
  void put(const std::shared_ptr<InputOrigin>& origin, uint64_t line, std::string_view bytes,
           std::string fault = {});

  Descriptor epoll_;
  const TextOptions* options_ = nullptr;
  std::optional<TextFormat> format_;
  std::optional<Dialect> dialect_;
  std::string ready_;
  size_t given_ = 0;  // Of `ready_`.
  uint64_t total_ = 0;
  bool stopped_ = false;
};

}  // namespace swell
