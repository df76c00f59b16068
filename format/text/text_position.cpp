#include "format/text/text_position.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "data/packed_rows.hpp"

namespace swell {

std::string TextPosition::encode() const {
  ByteWriter out;
  for (const std::string* part : {&listed, &schema, &format, &notations, &sequences})
    out.put_text(*part);
  out.put(is_pushed);
  out.put_text(splits);
  return out.text();
}

TextPosition TextPosition::decode(const std::string& bytes) {
  if (bytes.empty()) return {};
  ByteReader in(bytes);
  return {in.get_text(), in.get_text(),  in.get_text(), in.get_text(),
          in.get_text(), in.get<bool>(), in.get_text()};
}

uint64_t FileBookmarks::digest_before(size_t index) {
  if (digested_files_ == index) return digest_;
  for (const std::vector<Split> files = splits_.input().splits(); digested_files_ < index;
       ++digested_files_) {
    const std::filesystem::path path = files[digested_files_].name;
    std::error_code ignored;
    digest_ =
        Digest(fmt::format("{} {}", path.filename().string(), file_size(path, ignored)), digest_)
            .low;
  }
  return digest_;
}

std::string FileBookmarks::save(ByteWriter& out) {
  const RowReader::Bookmark mark = splits_.rows().bookmark();
  out.put_text(splits_.name());
  out.put(std::array<uint64_t, 4>{splits_.index(), digest_before(splits_.index()), mark.position,
                                  mark.digest});
  mark.count.save(out);
  return fmt::format("{}, after line {} (byte {})", splits_.name(), mark.count.lines,
                     mark.position);
}

void FileBookmarks::check(const std::string& saved) {
  ByteReader in(saved);
  const std::filesystem::path name = in.get_text();
  const auto [index, earlier] = in.get<std::array<uint64_t, 2>>();
  const std::vector<Split> files = splits_.input().splits();
  if (index >= files.size() || digest_before(index) != earlier)
    throw changed_input(name, "the files up to it are not the same ones");
  if (std::filesystem::path(files[index].name).filename() != name.filename())
    throw changed_input(name, files[index].name + " is in its place");
}

void FileBookmarks::go_to(const std::string& saved, RowDecoder& decoder) {
  ByteReader in(saved);
  in.get_text();
  const auto [index, earlier, position, digest] = in.get<std::array<uint64_t, 4>>();
  if (index > 0) {
    splits_.open(index, /*sampling=*/true);
    splits_.rows().rewind();
  }
  if (position == 0 || decoder.skip_to({position, digest, LineCount::load(in)})) return;
  if (!splits_.input().stopping())
    throw changed_input(splits_.name(),
                        fmt::format("its first {} bytes are not the same", position));
}

}  // namespace swell
