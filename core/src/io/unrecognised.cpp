#include "io/unrecognised.hpp"

#include <algorithm>
#include <array>

#include "io/strings.hpp"
#include "io/zip/zip_directory.hpp"

namespace zeropoint::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kFormats =
    "PyTorch, TorchScript, .pt2, ONNX, TFLite, GGUF, safetensors, .npy and .npz files can be "
    "opened";

struct Stranger {
  std::size_t offset;
  std::string_view signature;
  std::string_view what;
};

constexpr std::array<Stranger, 14> kStrangers = {{
    {0, git_lfs_signature,
     "a Git LFS pointer, not the model itself: fetch that with \"git lfs pull\", or download it"},
    {0, "/annex/objects/", "a git-annex pointer, not the model itself: run \"git annex get\""},
    {0, "<!doctype html", "a web page, not a model: download the raw file, not its page"},
    {0, "<html", "a web page, not a model: download the raw file, not its page"},
    {0, "\x1F\x8B\x08", "compressed with gzip: unpack it first"},
    {0,
     "\xFD"
     "7zxz\0"sv,
     "compressed with xz: unpack it first"},
    {0, "\x28\xB5\x2F\xFD", "compressed with Zstandard: unpack it first"},
    {0, "7z\xBC\xAF", "a 7-Zip archive: unpack it first"},
    {0, "tjgg", "in ggml's format from before GGUF, which is not supported"},
    {0, "\x89hdf\r\n",
     "an HDF5 file, as Keras writes, which is not supported: convert it to TFLite"},
    {4, "ortm", "in ONNX Runtime's .ort format, which is not supported: open the .onnx file"},
    {4, "et12", "an ExecuTorch program, which is not supported"},
    {4, "ptmf", "in PyTorch Mobile's FlatBuffers format, which is not supported"},
    {0, "\x89png", "a PNG image, not a model"},
}};

bool is_text(std::string_view start) {
  return std::none_of(start.begin(), start.end(), [](char c) {
    return static_cast<unsigned char>(c) < ' ' && !is_space(c) && c != '\r';
  });
}

void refuse_known_strangers(std::string_view file) {
  if (file.empty()) {
    fail("the file is empty");
  }
  const std::string start = to_lower(file.substr(0, 256));
  for (const Stranger& stranger : kStrangers) {
    std::string_view rest = std::string_view(start).substr(std::min(stranger.offset, start.size()));
    if (stranger.signature.starts_with('<')) {
      rest = trim(rest);
    }
    if (rest.starts_with(stranger.signature)) {
      fail("the file is ", stranger.what);
    }
  }
}

}  // namespace

void refuse_unrecognised(std::string_view file) {
  refuse_known_strangers(file);
  if (zip::is_zip(file)) {
    const zip::ZipDirectory directory = zip::read_zip_directory(file);
    for (const zip::ZipEntry& entry : directory.entries) {
      if (entry.name == "model.weights.h5") {
        fail("the file is a Keras model, which is not supported: convert it to TFLite");
      }
    }
    fail("the file is a ZIP archive with no model in it",
         directory.entries.empty()
             ? ""
             : " (its first entry is " + quote(directory.entries[0].name) + ")",
         "; ", kFormats);
  }
  if (file.size() < 8) {
    fail("the file is cut short: it has only ", count_of(file.size(), "byte"));
  }
  fail(is_text(file.substr(0, 256)) ? "the file is text, not a model"
                                    : "the file's format is unknown, or its start is damaged",
       "; ", kFormats);
}

}  // namespace zeropoint::io
