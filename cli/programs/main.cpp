#include <tbb/global_control.h>

#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "core/error.hpp"
#include "system/cleanup.hpp"

namespace byconst {
namespace {

constexpr int max_jobs = 4096;

std::vector<Command> commands() {
  return {
      find_command(),

      table_command(),

      emit_command(),

      verify_command(),

      compare_command(),

      bench_command(),

      targets_command(),
  };
}

Exit run_command_line(std::vector<std::string> words) {
  const std::vector<Command> known = commands();
  const std::optional<Invocation> invocation = parse_command_line(known, std::move(words));
  if (!invocation) return Exit::done;
  std::optional<tbb::global_control> thread_limit;
  if (const auto jobs = invocation->arguments.integer("--jobs", 1, max_jobs)) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *jobs);
  }
  return invocation->command->run(invocation->arguments);
}

int report(const char* kind, const char* message, Exit status) {
  std::fprintf(stderr, "byconst: %s: %s\n", kind, message);
  return static_cast<int>(status);
}

}  // namespace
}  // namespace byconst

int main(int argc, char** argv) {
  using byconst::Exit;
  using byconst::report;
  try {
    byconst::clean_up_on_signals();
    return static_cast<int>(byconst::run_command_line({argv + 1, argv + argc}));
  } catch (const byconst::Error& error) {
    return report("error", error.what(), Exit::bad_input);
  } catch (const byconst::Undecided& error) {
    return report("undecided", error.what(), Exit::undecided);
  } catch (const std::bad_alloc&) {
    return report("undecided", "out of memory; lower --effort or --jobs", Exit::undecided);
  } catch (const std::exception& error) {
    return report("internal error", error.what(), Exit::undecided);
  }
}
