#include <fbgemm/Fbgemm.h>

#include "contender.hpp"

namespace {

using InputPacker = fbgemm::PackAMatrix<std::uint8_t>;
constexpr auto kAsItIs = fbgemm::matrix_op_t::NoTranspose;

/// The FBGEMM within PyTorch, called directly so that it gives int32 sums and requantizes nothing.
class Fbgemm : public Contender {
 public:
  explicit Fbgemm(const Problem& problem)
      : problem_(problem),
        rows_(static_cast<int>(problem.rows)),
        depth_(static_cast<int>(problem.depth)),
        columns_(static_cast<int>(problem.columns)),
        weights_(kAsItIs, depth_, columns_, problem.weights, columns_),
        scratch_(static_cast<std::uint8_t*>(
            fbgemm::fbgemmAlignedAlloc(64, InputPacker::packedBufferSize()))) {}

  ~Fbgemm() override { fbgemm::fbgemmAlignedFree(scratch_); }

  void run() override {
    InputPacker input(kAsItIs, rows_, depth_, problem_.input, depth_, scratch_);
    fbgemm::DoNothing<std::int32_t, std::int32_t> nothing;
    const fbgemm::memCopy<> keep_sums(nothing);
    fbgemm::fbgemmPacked(input, weights_, problem_.sums, problem_.sums, columns_, keep_sums, 0, 1);
  }

 private:
  Problem problem_;
  int rows_;
  int depth_;
  int columns_;
  fbgemm::PackBMatrix<std::int8_t> weights_;
  std::uint8_t* scratch_;
};

}  // namespace

Contender* make_gemm(const Problem* problem) { return new Fbgemm(*problem); }
