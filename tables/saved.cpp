#include "tables/saved.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "machine/definition.hpp"
#include "machine/sets/adders/adders.hpp"
#include "read/assembly.hpp"
#include "solve/adders.hpp"
#include "system/progress.hpp"
#include "tables/reader.hpp"
#include "tables/table.hpp"
#include "tables/values.hpp"
#include "verify/linear_forms.hpp"
#include "verify/prove.hpp"

namespace byconst {
namespace {

constexpr std::size_t most_faults_shown = 20;
constexpr std::size_t rows_in_batch = 8192;
constexpr std::size_t adder_rows_in_piece = 256;

struct Outcome {
  Verdict verdict = Verdict::proved;
  std::string fault;
};

std::vector<std::string_view> instructions_of(std::string_view sequence) {
  std::vector<std::string_view> lines;
  while (!sequence.empty()) {
    const std::size_t end = std::min(sequence.find(';'), sequence.size());
    lines.push_back(sequence.substr(0, end));
    sequence.remove_prefix(std::min(end + 1, sequence.size()));
  }
  return lines;
}

Outcome check_length(int length, const SavedRow& row) {
  if (std::to_string(length) == row.length) return {};
  return {Verdict::wrong, fmt::format("its length is {}, not {}", length, row.length)};
}

Outcome check_adders(const Problem& problem, const SavedRow& row) {
  Program program;
  for (const std::string_view line : instructions_of(row.sequence)) {
    program.push_back(adders::read(line));
  }
  const std::vector<Int128> constants = adder_constants(problem.spec);
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (!multiplies_by(program, i, constants[i])) return {Verdict::wrong, "wrong at x = 1"};
  }
  return check_length(adders::steps(program), row);
}

Outcome check_instructions(const Problem& problem, const Cpu& cpu, const Settings& settings,
                           const SavedRow& row) {
  const std::string text = fmt::format("{}\n{}\n", fmt::join(instructions_of(row.sequence), "\n"),
                                       cpu.isa->definition->file.return_instruction);
  const AssemblyCode code =
      read_assembly("its sequence", text,
                    {.cpu = &cpu,
                     .type = problem.type,
                     .result = problem.result,
                     .result_count = static_cast<int>(problem.spec.results.size()),
                     .is_ours = true});
  if (!code.program) throw Error("its sequence has a loop, a call or an unknown instruction");
  if (!code.clobbered.empty()) {
    return {Verdict::wrong, fmt::format("it changes the caller's {}", code.clobbered.front())};
  }
  const Proof proof = prove(problem, code.circuit, {settings.effort});
  if (proof.verdict == Verdict::wrong) {
    return {Verdict::wrong, fmt::format("wrong at x = {}", decimal(proof.failing_input.value()))};
  }
  if (proof.verdict == Verdict::unknown) return {Verdict::unknown, "undecided; raise --effort"};
  return settings.hoist ? Outcome{} : check_length(static_cast<int>(code.program->size()), row);
}

// Gathers rows of one heading, and proves each batch in parallel.
class Checker {
 public:
  Checker(const std::string& path, std::optional<std::string> target, std::int64_t effort)
      : name_(display_name(path)), target_(std::move(target)), effort_(effort) {}

  void add(const SavedHeading& heading, SavedRow row) {
    if (cpu_ == nullptr || heading != saved_) {
      check_batch();
      at(row, [&] { understand(heading); });
    }
    batch_.push_back(std::move(row));
    if (batch_.size() == rows_in_batch) check_batch();
  }

  TableCheck finish() {
    if (cpu_ == nullptr) throw Error(name_ + ": the table has no rows");
    check_batch();
    return check_;
  }

 private:
  template <typename Task>
  void at(const SavedRow& row, const Task& task) const {
    try {
      task();
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", name_, row.place, error.what()));
    }
  }

  void understand(const SavedHeading& saved) {
    if (saved.format != std::to_string(table_format_version)) {
      throw Error(fmt::format("the table is of format '{}', and this byconst reads only {}",
                              saved.format, table_format_version));
    }
    saved_ = saved;
    heading_ = {saved.spec, parse_type(saved.type), parse_type(saved.result)};
    heading_.range = saved.range.empty() ? heading_.type.range() : parse_range(saved.range);
    heading_.settings.hoist = saved.options.contains("--hoist");
    heading_.settings.effort = effort_;
    cpu_ = &find_cpu(target_.value_or(saved.target));
  }

  Outcome check_row(const SavedRow& row) const {
    Outcome outcome;
    at(row, [&] {
      const Problem problem = heading_.problem(parse_integer(row.c));
      outcome = cpu_->isa->is_model ? check_adders(problem, row)
                                    : check_instructions(problem, *cpu_, heading_.settings, row);
    });
    return outcome;
  }

  void count(const SavedRow& row, const Outcome& outcome) {
    progress_.advance();
    if (outcome.verdict == Verdict::proved) {
      ++check_.proved;
      return;
    }
    ++(outcome.verdict == Verdict::wrong ? check_.wrong : check_.undecided);
    if (check_.faults.size() == most_faults_shown) return;
    check_.faults.push_back(
        fmt::format("{}:{}: c = {}: {}", name_, row.place, row.c, outcome.fault));
  }

  void check_batch() {
    std::span<const SavedRow> left = batch_;
    run_in_order([&]() -> Work {
      if (left.empty()) return {};
      const std::size_t size = cpu_->isa->is_model ? adder_rows_in_piece : 1;
      const std::span<const SavedRow> rows = left.first(std::min(size, left.size()));
      left = left.subspan(rows.size());
      return [this, rows]() -> Delivery {
        std::vector<Outcome> outcomes;
        for (const SavedRow& row : rows) outcomes.push_back(check_row(row));
        return [this, rows, outcomes = std::move(outcomes)] {
          for (std::size_t i = 0; i < rows.size(); ++i) count(rows[i], outcomes[i]);
        };
      };
    });
    batch_.clear();
  }

  std::string name_;
  std::optional<std::string> target_;
  std::int64_t effort_;
  SavedHeading saved_;
  TableHeading heading_;
  const Cpu* cpu_ = nullptr;
  std::vector<SavedRow> batch_;
  TableCheck check_;
  Progress progress_{"proving rows"};
};

}  // namespace

TableCheck check_table(const std::string& path, const std::optional<std::string>& target,
                       std::int64_t effort) {
  Checker checker(path, target, effort);
  read_table(path, [&](const SavedHeading& heading, SavedRow row) {
    checker.add(heading, std::move(row));
  });
  return checker.finish();
}

}  // namespace byconst
