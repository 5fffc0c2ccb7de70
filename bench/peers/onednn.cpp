#include <oneapi/dnnl/dnnl.hpp>

#include "contender.hpp"

namespace {

using dnnl::memory;
using Type = memory::data_type;
using Format = memory::format_tag;

/// The matmul primitive, with its weights reordered into whatever layout it likes best.
class OneDnn : public Contender {
 public:
  explicit OneDnn(const Problem& problem) {
    const auto rows = static_cast<memory::dim>(problem.rows);
    const auto depth = static_cast<memory::dim>(problem.depth);
    const auto columns = static_cast<memory::dim>(problem.columns);
    const memory::desc input({rows, depth}, Type::u8, Format::ab);
    const memory::desc sums({rows, columns}, Type::s32, Format::ab);
    const dnnl::matmul::primitive_desc plan(engine_, input,
                                            {{depth, columns}, Type::s8, Format::any}, sums);

    memory plain({{depth, columns}, Type::s8, Format::ab}, engine_,
                 const_cast<std::int8_t*>(problem.weights));
    memory packed(plan.weights_desc(), engine_);
    dnnl::reorder(plain, packed).execute(stream_, plain, packed);
    stream_.wait();

    matmul_ = dnnl::matmul(plan);
    arguments_ = {{DNNL_ARG_SRC, memory(input, engine_, const_cast<std::uint8_t*>(problem.input))},
                  {DNNL_ARG_WEIGHTS, packed},
                  {DNNL_ARG_DST, memory(sums, engine_, problem.sums)}};
  }

  void run() override {
    matmul_.execute(stream_, arguments_);
    stream_.wait();
  }

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::matmul matmul_;
  std::unordered_map<int, memory> arguments_;
};

}  // namespace

Contender* make_gemm(const Problem* problem) { return new OneDnn(*problem); }
