#include <unistd.h>

#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <zeropoint/files.hpp>

#include "command.hpp"
#include "command_line.hpp"
#include "invocation.hpp"
#include "io/files.hpp"
#include "report/text_values.hpp"

namespace zeropoint::cli {
namespace {

/// Turns a closed pipe and a file size limit into write errors, which can be reported.
void ignore_write_signals() {
#if defined(SIGPIPE) && defined(SIGXFSZ)
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
}

void end_on_signal(int signal) {
  remove_unfinished_file();
  // A model is mapped into memory, and this comes of touching a page that its file has lost.
  if (signal == SIGBUS) {
    constexpr std::string_view kMessage =
        "zeropoint: error: a file was cut short while it was being read\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(exit_bad_input);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGBUS}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, end_on_signal) == SIG_IGN) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
}

int run(const std::vector<std::string>& words) {
  ignore_write_signals();
  clean_up_on_signals();
  const std::vector<Command> commands = {
      quantize_command(),   dequantize_command(), calibrate_command(),      matmul_command(),
      requantize_command(), linear_command(),     conv2d_command(),         network_command(),
      multiply_command(),   convert_command(),    inspect_command(),        run_command(),
      op_command(),         layer_command(),      audit_command(),          edit_command(),
      faults_command(),     export_command(),     quantize_model_command(), formats_command(),
      kernels_command(),
  };
  Request request = parse_command_line(commands, words);
  if (request.command == nullptr) {
    write_standard_output(request.text);
    return exit_done;
  }
  Invocation invocation(std::move(request.values), request.command->saves);
  request.command->run(invocation);
  return invocation.finish();
}

}  // namespace
}  // namespace zeropoint::cli

int main(int argc, char** argv) {
  namespace cli = zeropoint::cli;
  try {
    return cli::run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    cli::write_standard_error("error: the tensors do not fit in memory");
  } catch (const std::exception& error) {
    cli::write_standard_error("error: " + cli::printable_lines(error.what()));
  }
  return cli::exit_bad_input;
}
