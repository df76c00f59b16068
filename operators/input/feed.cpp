#include "operators/input/feed.hpp"

#include <sys/epoll.h>

#include <array>

#include "data/limits.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/probe.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr size_t bytes_kept_of_a_cut_row = 4096;
constexpr uint64_t lines_in_a_suspect_quote = 100;

}  // namespace

void Feed::open(const TextOptions& options) {
  options_ = &options;
  format_ = options.format;
  epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  start();
}

void Feed::watch(int descriptor) {
  epoll_event event{EPOLLIN, {.fd = descriptor}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), "cannot watch " + name());
  }
}

void Feed::unwatch(int descriptor) { epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr); }

size_t Feed::read(std::span<char> room) {
  if (given_ == ready_.size() && !stopped_) {
    ready_.clear();
    given_ = 0;
    std::array<epoll_event, 32> events{};
    std::array<int, events.size()> ready{};
    const auto count =
        static_cast<size_t>(std::max(epoll_wait(epoll_.get(), events.data(), events.size(), 0), 0));
    for (size_t i = 0; i < count; ++i) ready[i] = events[i].data.fd;
    gather(std::span(ready).first(count));
  }
  const size_t count = ready_.copy(room.data(), room.size(), given_);
  given_ += count;
  return count;
}

void Feed::stop() {
  if (!std::exchange(stopped_, true)) gather_last();
}

void Feed::put(const std::shared_ptr<InputOrigin>& origin, uint64_t line, std::string_view bytes,
               std::string fault) {
  if (bytes.empty()) return;
  ready_ += bytes;
  pieces.push_back({origin, line, total_ += bytes.size(), std::move(fault)});
}

Feed::Inflow::Inflow(Feed& feed, InputOrigin origin)
    : feed_(&feed), origin_(std::make_shared<InputOrigin>(std::move(origin))) {}

void Feed::Inflow::add(std::string_view bytes) { decode(bytes, false); }

void Feed::Inflow::end() {
  decode({}, true);
  pass_on(true);
}

void Feed::Inflow::decode(std::string_view bytes, bool at_end) {
  if (decoder_ && !*decoder_) return add_text(bytes);
  undecoded_ += bytes;
  const auto& encoding = feed_->options_->encoding;
  if (!decoder_)
    decoder_ = encoding ? make_transcoder(*encoding)
                        : choose_transcoder(undecoded_, at_end, /*guess=*/false);
  if (!decoder_) return;
  if (!*decoder_) return add_text(std::exchange(undecoded_, {}));
  std::string_view rest = undecoded_;
  std::string text = (*decoder_)->decode_all(rest);
  undecoded_ = std::string(rest);
  if (at_end && !undecoded_.empty()) text += '\xFF';  // Half a character makes a bad row.
  add_text(text);
}

void Feed::Inflow::add_text(std::string_view bytes) {
  if (skipping_) {
    const size_t end = bytes.find('\n');
    skipping_ = end == std::string_view::npos;
    bytes.remove_prefix(skipping_ ? bytes.size() : end + 1);
  }
  held_ += bytes;
  pass_on(false);
}

// True once it is past any byte-order mark, and the dialect is known.
bool Feed::Inflow::start(bool at_end) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (!at_end && mark.starts_with(held_)) return false;
  if (held_.starts_with(mark)) held_.erase(0, mark.size());
  if (!feed_->format_ && !find_format(at_end)) return false;

  Probe probe(held_, at_end, *feed_->format_, *feed_->options_);
  if (!probe.can_tell(false) || trim(held_).empty()) return false;
  // How much of a client's text has come is a matter of chance.
  if (!origin_->inherited) probe.shorten();
  Dialect& dialect = origin_->dialect;
  if (feed_->dialect_ && feed_->format_ == TextFormat::csv) {
    dialect = *feed_->dialect_;
    dialect.skip_lines = feed_->options_->skip_lines.value_or(0);
  } else {
    dialect = probe.dialect();
  }
  if (!feed_->dialect_) feed_->dialect_ = dialect;
  splitter_.emplace(dialect);
  return true;
}

bool Feed::Inflow::find_format(bool at_end) {
  const std::string_view text =
      trim(Probe(held_, at_end, TextFormat::csv, *feed_->options_).text());
  if (trim(held_).empty() && held_.size() > bytes_kept_of_a_cut_row) held_.clear();
  if (text.empty()) return false;
  const bool json = text.starts_with('{') || text.starts_with('[');
  // A word on its own, such as a health check's, must not make CSV of all that follows.
  if (!json && text.size() < bytes_kept_of_a_cut_row &&
      text.find_first_of(",;|\t\r\n") == text.npos) {
    if (at_end)
      feed_->put(origin_, 1, std::exchange(held_, {}), "it came before the format was known");
    return false;
  }
  feed_->format_ = json ? TextFormat::jsonl : TextFormat::csv;
  return true;
}

void Feed::Inflow::pass_on(bool at_end) {
  if (!splitter_ && !start(at_end)) return;
  size_t begin = 0;
  size_t end = 0;
  uint64_t line = 0;
  std::string fault;
  try {
    while (const auto row = splitter_->next(std::string_view(held_).substr(end), at_end)) {
      // A piece starts with no blank line, which might be the second half of a line end.
      if (begin == end) line = splitter_->line();
      if (begin == end && row->text.empty()) begin += row->bytes;
      end += row->bytes;
      if (!origin_->dialect.spread) continue;
      // The reader is to see none of the brackets around the rows.
      feed_->put(origin_, line, row->text);
      begin = end;
    }
  } catch (const LongRow& error) {
    fault = error.what();
  } catch (const BadRow& error) {
    feed_->put(origin_, splitter_->line(), "[", error.what());
  }
  feed_->put(origin_, line, std::string_view(held_).substr(begin, end - begin));
  held_.erase(0, end);
  if (held_.empty() && held_.capacity() > size_t{1} << 20) held_.shrink_to_fit();
  if (splitter_->lines_in_quotes() >= lines_in_a_suspect_quote &&
      std::exchange(warned_of_line_, splitter_->line()) != splitter_->line()) {
    log_warning(
        "{}, line {}: a quote is still open, so the lines after it are held back until it closes",
        origin_->name, splitter_->line());
  }
  if (fault.empty() || cut_at_stray_quote()) return;
  // The row may have ended in the very bytes that took it past the limit.
  const std::string rest = held_.substr(max_row_bytes);
  cut(fault);
  add_text(rest);
}

// The lines that an open quote has swallowed are most likely good rows.
bool Feed::Inflow::cut_at_stray_quote() {
  if (splitter_->lines_in_quotes() == 0) return false;
  const size_t end = find_any<'\r', '\n'>(held_, 0);
  feed_->put(origin_, splitter_->line(),
             std::string_view(held_).substr(0, std::min(end, bytes_kept_of_a_cut_row)),
             "a quote is never closed");
  held_.erase(0, next_line(held_));
  splitter_->go_on_from_next_line();
  pass_on(false);
  return true;
}

void Feed::Inflow::cut(const std::string& reason) {
  if (!decoder_) decode({}, true);
  if (!splitter_) start(true);
  if (!splitter_) return;
  while (cut_at_stray_quote()) continue;
  if (trim(held_).empty()) return;
  feed_->put(origin_, splitter_->line(), std::string_view(held_).substr(0, bytes_kept_of_a_cut_row),
             reason);
  splitter_ = RowSplitter(origin_->dialect, splitter_->line() + 1);
  std::string().swap(held_);
  skipping_ = true;
}

}  // namespace swell
