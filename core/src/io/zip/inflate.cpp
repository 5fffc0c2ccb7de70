#include "io/zip/inflate.hpp"

#include <algorithm>
#include <climits>

#include "base/message.hpp"

#ifdef ZEROPOINT_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

namespace zeropoint::io::zip {

#ifdef ZEROPOINT_HAS_ZLIB

void inflate_with_zlib(std::string_view deflated, std::span<char> inflated) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = reinterpret_cast<const Bytef*>(deflated.data());
  stream.avail_in = static_cast<uInt>(std::min<std::size_t>(deflated.size(), UINT_MAX));
  stream.next_out = reinterpret_cast<Bytef*>(inflated.data());
  stream.avail_out = static_cast<uInt>(inflated.size());
  inflate(&stream, Z_SYNC_FLUSH);
  const char* const problem = stream.msg != nullptr ? stream.msg : "the data ends early";
  inflateEnd(&stream);
  if (stream.avail_out != 0) {
    fail(problem);
  }
}

#else

void inflate_with_zlib(std::string_view /*deflated*/, std::span<char> /*inflated*/) {
  fail("this build has no zlib, and was given no inflate function");
}

#endif

}  // namespace zeropoint::io::zip
