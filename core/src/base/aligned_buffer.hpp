#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace zeropoint::inline base {

/// Uninitialised memory that starts on a cache line and only ever grows.
class AlignedBuffer {
 public:
  /// Makes room for `count` elements. Growing loses the old contents.
  template <class T>
  T* reserve(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (bytes > size_ || !data_) {
      data_.reset(::operator new(bytes, kAlignment));
      size_ = bytes;
    }
    return static_cast<T*>(data_.get());
  }

  template <class T>
  const T* data() const {
    return static_cast<const T*>(data_.get());
  }

  std::size_t size_bytes() const { return size_; }

 private:
  static constexpr std::align_val_t kAlignment{64};

  struct Release {
    void operator()(void* data) const { ::operator delete(data, kAlignment); }
  };

  std::unique_ptr<void, Release> data_;
  std::size_t size_ = 0;
};

}  // namespace zeropoint::inline base
