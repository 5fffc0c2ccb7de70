#pragma once

#include <cstddef>
#include <cstdint>

// What every module offers to Python: a matrix product with its weights packed beforehand.

struct Problem {
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  const std::uint8_t* input;
  /// K×N.
  const std::int8_t* weights;
  std::int32_t* sums;
};

class Contender {
 public:
  virtual ~Contender() = default;
  virtual void run() = 0;
};

extern "C" {

Contender* make_gemm(const Problem* problem);

[[gnu::used]] inline void run(Contender* contender) { contender->run(); }

[[gnu::used]] inline void destroy(Contender* contender) { delete contender; }
}
