#include "source/file/rotated_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <ranges>
#include <sstream>
#include <tuple>

#include <fmt/format.h>

#include "format/bytes/decompressor.hpp"
#include "format/bytes/input_error.hpp"
#include "source/core/byte_stream.hpp"
#include "transport/core/checked.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

struct Neighbour {
  std::filesystem::path path;
  struct stat status;
  bool is_current;
  std::vector<long double> numbers;  // In its name, if that is the name of an earlier generation.

  bool is_generation() const { return is_current || !numbers.empty(); }
};

std::vector<long double> numbers_in(std::string name, const std::filesystem::path& log) {
  for (const std::string_view packed : {".gz", ".zst", ".xz", ".bz2"}) {
    if (name.ends_with(packed)) name.resize(name.size() - packed.size());
  }
  const std::string extension = log.extension();
  if (name.starts_with(log.filename().string())) {
    name.erase(0, log.filename().string().size());
  } else if (name.starts_with(log.stem().string()) && name.ends_with(extension)) {
    name = name.substr(0, name.size() - extension.size()).erase(0, log.stem().string().size());
  }
  if (name.find_first_of(".-_") != 0 || name.find_first_not_of("0123456789.-_T:") != name.npos)
    return {};
  std::ranges::replace_if(name, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::istringstream words(name);
  std::vector<long double> numbers(std::istream_iterator<long double>(words), {});
  // This only breaks ties. A small number most often counts back from the newest file.
  if (numbers.size() == 1 && numbers[0] < 10'000) numbers[0] = -numbers[0];
  return numbers;
}

// The oldest first.
std::vector<Neighbour> neighbours_of(const std::filesystem::path& log) {
  std::vector<Neighbour> all;
  for (const auto& entry : std::filesystem::directory_iterator(absolute(log).parent_path())) {
    const std::string name = entry.path().filename();
    Neighbour file{entry.path(), {}, name == log.filename(), numbers_in(name, log)};
    if (stat(file.path.c_str(), &file.status) == 0 && S_ISREG(file.status.st_mode))
      all.push_back(file);
  }
  std::ranges::sort(all, {}, [](const Neighbour& file) {
    return std::tuple(file.is_current, time_modified(file.status), file.numbers);
  });
  return all;
}

Descriptor open_plain(const std::filesystem::path& path) try {
  ByteStream bytes(path);
  bytes.open();
  std::array<char, 65536> chunk{};
  std::string_view input(chunk.data(), bytes.read(chunk, never, false));
  const auto decompressor = choose_decompressor(input);
  if (!decompressor) refuse_packed(input);
  if (!decompressor)
    return Descriptor(checked(fcntl(bytes.descriptor(), F_DUPFD_CLOEXEC, 0), "cannot open a file"));

  Descriptor copy(checked(
      ::open(std::filesystem::temp_directory_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600),
      "cannot make a temporary file"));
  for (std::array<char, 65536> plain{}; !bytes.end();
       input = {chunk.data(), bytes.read(chunk, never, false)}) {
    while (const size_t count = decompressor->decode(input, plain)) {
      if (!write_whole(copy, {plain.data(), count}))
        throw InputError("there is no room to unpack it in the temporary folder");
    }
  }
  if (!decompressor->may_end()) throw InputError("it is cut short");
  return copy;
} catch (const InputError& error) {
  throw QueryError("path", fmt::format("cannot read {}: {}", path.string(), error.what()));
}

bool has_tail(const Descriptor& file, const SavedGeneration& saved) {
  std::string found(saved.tail.size(), 0);
  const ssize_t count =
      pread(file.get(), found.data(), found.size(), saved.offset - std::ssize(found));
  return count == std::ssize(found) && found == saved.tail;
}

// A file that was renamed has its inode still. One that was copied or compressed has only its
// bytes, and is no older than it was.
std::pair<const Neighbour*, Descriptor> locate(const std::vector<Neighbour>& all,
                                               const SavedGeneration& saved) {
  constexpr int64_t rounding = 1'000'000'000;
  for (const bool by_inode : {true, false}) {
    for (const Neighbour& file : all) {
      const bool may_be =
          by_inode ? file.status.st_ino == saved.inode
                   : file.is_current || (file.is_generation() &&
                                         time_modified(file.status) >= saved.modified - rounding);
      if (!may_be) continue;
      if (Descriptor opened = open_plain(file.path); has_tail(opened, saved))
        return {&file, std::move(opened)};
    }
  }
  return {};
}

}  // namespace

bool is_still_at(const std::filesystem::path& path, const SavedGeneration& saved) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || status.st_ino != saved.inode) return false;
  return saved.offset > 0 ? has_tail(file, saved) : time_modified(status) == saved.modified;
}

std::vector<FoundGeneration> find_generations(const std::filesystem::path& path,
                                              const std::vector<SavedGeneration>& saved) {
  if (saved.empty()) return {};
  std::vector<Neighbour> all = neighbours_of(path);
  std::vector<FoundGeneration> found;
  // The generations that had not been begun are found again as the later ones are.
  const auto is_begun = [](const SavedGeneration& each) { return each.offset > 0; };
  int64_t read_until = saved.front().modified;
  for (const SavedGeneration& generation : saved | std::views::filter(is_begun)) {
    read_until = std::max(read_until, generation.modified);
    if (auto [file, descriptor] = locate(all, generation); file) {
      found.push_back({std::move(descriptor), file->status, &generation, file->path});
      all.erase(all.begin() + (file - all.data()));
    } else if (std::none_of(&generation + 1, saved.data() + saved.size(), is_begun)) {
      throw changed_input(
          path.string(),
          fmt::format("neither it nor a rotated file beside it has the {} bytes that were read",
                      generation.offset));
    } else {
      log_warning(
          "a rotated generation of {} has gone; any lines that were added to it since the "
          "checkpoint are missed",
          path.string());
    }
  }
  for (const Neighbour& file : all) {
    const auto was_waiting = [&](const SavedGeneration& each) {
      return !is_begun(each) && each.inode == file.status.st_ino;
    };
    const bool is_later =
        time_modified(file.status) > read_until || std::ranges::any_of(saved, was_waiting);
    if (!file.numbers.empty() && is_later)
      found.push_back({open_plain(file.path), file.status, nullptr, file.path});
  }
  return found;
}

}  // namespace swell
