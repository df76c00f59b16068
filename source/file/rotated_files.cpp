#include "source/file/rotated_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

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
  // Rises with each rotation. Nothing for a file whose name is not that of a generation.
  std::optional<long double> place;
};

// A small number counts back from the newest file, and a large one is a date.
std::optional<long double> place_by_name(const std::filesystem::path& log, std::string name) {
  if (name == log.filename()) return std::numeric_limits<long double>::infinity();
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
    return std::nullopt;
  std::erase_if(name, [](char c) { return c < '0' || c > '9'; });
  if (name.empty()) return std::nullopt;
  return name.size() <= 4 ? -std::stold(name) : std::stold("0." + name);
}

// In the order of their places.
std::vector<Neighbour> neighbours_of(const std::filesystem::path& log) {
  std::vector<Neighbour> all;
  for (const auto& entry : std::filesystem::directory_iterator(absolute(log).parent_path())) {
    Neighbour file{entry.path(), {}, place_by_name(log, entry.path().filename())};
    if (stat(file.path.c_str(), &file.status) == 0 && S_ISREG(file.status.st_mode))
      all.push_back(file);
  }
  std::ranges::sort(all, {}, &Neighbour::place);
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
      if (::write(copy.get(), plain.data(), count) != static_cast<ssize_t>(count))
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
          by_inode ? file.status.st_ino == saved.inode && (saved.offset > 0 || file.place)
                   : file.place && saved.offset > 0 &&
                         (std::isinf(*file.place) ||
                          time_modified(file.status) >= saved.modified - rounding);
      if (!may_be) continue;
      if (Descriptor opened = open_plain(file.path); has_tail(opened, saved))
        return {&file, std::move(opened)};
    }
  }
  return {};
}

}  // namespace

std::vector<FoundGeneration> find_generations(const std::filesystem::path& path,
                                              const std::vector<SavedGeneration>& saved) {
  if (saved.empty()) return {};
  std::vector<Neighbour> all = neighbours_of(path);
  std::vector<FoundGeneration> found;
  std::optional<long double> newest;
  for (const SavedGeneration& generation : saved) {
    auto [file, descriptor] = locate(all, generation);
    newest = file && generation.offset > 0 ? file->place : std::nullopt;
    // An empty one is found again as any later one is, if it has a name.
    if (file && generation.offset > 0) {
      found.push_back({std::move(descriptor), &generation});
      all.erase(all.begin() + (file - all.data()));
    } else if (generation.offset > 0 && &generation == &saved.back()) {
      throw changed_input(
          path.string(),
          fmt::format("neither it nor a rotated file beside it has the {} bytes that were read",
                      generation.offset));
    } else if (generation.offset > 0) {
      log_warning(
          "a rotated generation of {} has gone; any lines that were added to it since the "
          "checkpoint are missed",
          path.string());
    }
  }
  for (const Neighbour& file : all) {
    if (!file.place || file.path.filename() == path.filename()) continue;
    const bool is_later = newest ? file.place > newest
                                 : time_modified(file.status) > saved.back().modified ||
                                       file.status.st_ino == saved.back().inode;
    if (is_later) found.push_back({open_plain(file.path), nullptr});
  }
  return found;
}

}  // namespace swell
