// A vector for the state of operators, which may take most of a node's memory. It grows by
// realloc(), which moves the pages of a large block and so never needs room for two copies.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace swell {

// The program has the allocator map each block of this size or more by itself. Only the pages of
// such a block that have been written are resident.
inline constexpr size_t mapped_block_bytes = size_t{1} << 20;

// The memory that a block takes, with the allocator's header and rounding.
constexpr size_t block_cost(size_t capacity, size_t used) {
  if (capacity >= mapped_block_bytes) return std::max(used, mapped_block_bytes);
  return capacity == 0 ? 0 : std::max<size_t>((capacity + 23) / 16 * 16, 32);
}
constexpr size_t block_cost(size_t bytes) { return block_cost(bytes, bytes); }

inline size_t heap_cost(const std::string& text) {
  return text.capacity() > std::string().capacity() ? block_cost(text.capacity() + 1) : 0;
}

template <class T>
class GrowingArray {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));

 public:
  using value_type = T;
  using size_type = size_t;
  using reference = T&;
  using const_reference = const T&;

  GrowingArray() = default;
  GrowingArray(const GrowingArray& other) { append(other); }
  GrowingArray(GrowingArray&& other) noexcept { swap(other); }
  GrowingArray& operator=(GrowingArray other) noexcept {
    swap(other);
    return *this;
  }
  ~GrowingArray() { std::free(data_); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t bytes() const { return block_cost(capacity_ * sizeof(T), size_ * sizeof(T)); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }

  void push_back(T value) {
    make_room(size_ + 1);
    data_[size_++] = value;
  }
  void pop_back() { --size_; }

  // `values` lies outside this array.
  void append(std::span<const T> values) {
    if (values.empty()) return;
    make_room(size_ + values.size());
    std::memcpy(static_cast<void*>(end()), values.data(), values.size_bytes());
    size_ += values.size();
  }

  // Room for so many more values, which are not initialised.
  T* extend(size_t count) {
    make_room(size_ + count);
    return data_ + std::exchange(size_, size_ + count);
  }

  // A large array that shrinks gives its memory back.
  void resize(size_t size, const T& blank = {}) {
    if (size < size_ && capacity_ * sizeof(T) >= mapped_block_bytes)
      reallocate(std::max<size_t>(size, 1));
    make_room(size);
    if (size > size_) std::uninitialized_fill(end(), data_ + size, blank);
    size_ = size;
  }

 private:
  void make_room(size_t size) {
    if (size > capacity_) [[unlikely]]
      reallocate(std::max({size, 2 * capacity_, 16 / sizeof(T)}));
  }

  [[gnu::noinline]] void reallocate(size_t capacity) {
    void* moved = std::realloc(static_cast<void*>(data_), capacity * sizeof(T));
    if (!moved) throw std::bad_alloc();
    data_ = static_cast<T*>(moved);
    capacity_ = capacity;
  }

  void swap(GrowingArray& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace swell
