#include "tests/sim/disk.hpp"

#include <system_error>

namespace swell::sim {

class Disk::Mount final : public FileSystemStorage {
 public:
  Mount(Disk& disk, std::function<void()> step) : disk_(disk), step_(std::move(step)) {}

  const std::filesystem::path& path() const override { return path_; }

  std::vector<std::string> list() const override {
    std::vector<std::string> names;
    names.reserve(disk_.names_.size());
    for (const auto& [name, inode] : disk_.names_) names.push_back(name);
    return names;
  }

  size_t read(const std::string& name, uint64_t offset, std::span<std::byte> room) const override {
    step_();
    if (!disk_.names_.contains(name)) throw std::system_error(ENOENT, std::generic_category());
    const std::string& bytes = disk_.names_[name]->bytes;
    return bytes.copy(reinterpret_cast<char*>(room.data()), room.size(),
                      std::min(offset, bytes.size()));
  }

  std::unique_ptr<File> create(const std::string& name) override {
    step_();
    return std::make_unique<Open>(*this, disk_.names_[name] = std::make_shared<Inode>());
  }

  void rename(const std::string& from, const std::string& to) override {
    step_();
    disk_.names_[to] = disk_.names_.extract(from).mapped();
  }

  void remove(const std::string& name) override {
    step_();
    disk_.names_.erase(name);
  }

  void sync() override {
    step_();
    disk_.synced_names_ = disk_.names_;
  }

 private:
  struct Open final : File {
    Open(Mount& by, std::shared_ptr<Inode> of) : mount(by), inode(std::move(of)) {}

    void append(Bytes bytes) override {
      mount.step_();
      inode->bytes.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    void sync() override {
      mount.step_();
      if (mount.disk_.syncs_files_) inode->synced = inode->bytes.size();
    }

    Mount& mount;
    std::shared_ptr<Inode> inode;
  };

  Disk& disk_;
  std::function<void()> step_;
  std::filesystem::path path_ = "state";
};

std::unique_ptr<Storage> Disk::mount(std::function<void()> step) {
  return std::make_unique<Mount>(*this, std::move(step));
}

void Disk::lose_power(Dice& dice) {
  Names all = names_;
  all.insert(synced_names_.begin(), synced_names_.end());
  for (auto& [name, inode] : all) {
    Names& kept = dice.one_in(2) ? names_ : synced_names_;
    inode = kept.contains(name) ? kept[name] : nullptr;
    if (inode)
      inode->bytes.resize(inode->synced = dice.between(inode->synced, inode->bytes.size()));
  }
  std::erase_if(all, [](const auto& entry) { return !entry.second; });
  names_ = synced_names_ = all;
}

}  // namespace swell::sim
