#include "tables/table.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <boost/algorithm/string.hpp>

#include "core/error.hpp"
#include "machine/sets/adders/adders.hpp"
#include "solve/adders.hpp"
#include "solve/solve.hpp"
#include "system/process.hpp"
#include "tables/lookup.hpp"
#include "tables/rows.hpp"
#include "tables/saved.hpp"
#include "tests/support/catch.hpp"
#include "verify/linear_forms.hpp"

namespace byconst {
namespace {

constexpr Settings shortest{.goal = Goal::length, .no_mul = true};

TableRequest request(const std::string& spec, std::string_view values, const std::string& target,
                     const Settings& settings = shortest, std::string_view type_name = "u32") {
  const Type type = parse_type(type_name);
  return {{spec, type, type, type.range(), target, settings}, parse_values(values)};
}

std::string table(const TableRequest& request, TableFormat format = TableFormat::csv,
                  bool summary_only = false) {
  const TemporaryFolder folder;
  Output output(folder.file("table"));
  write_table(request, format, summary_only, output);
  output.commit();
  return read_text(folder.file("table"));
}

std::string without_header(const std::string& csv) { return csv.substr(csv.find('\n') + 1); }

// Rows proved and rows wrong.
std::pair<int, int> check(const std::string& text) {
  const TemporaryFolder folder;
  const TableCheck found = check_table(folder.write("saved", text), std::nullopt, default_effort);
  return {static_cast<int>(found.proved), static_cast<int>(found.wrong)};
}

std::string replaced(const std::string& text, const std::string& from, const std::string& to) {
  REQUIRE(text.contains(from));
  return boost::replace_first_copy(text, from, to);
}

template <typename Task>
std::string error_of(const Task& task) {
  try {
    task();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Solution solve_in_adders(std::string_view spec) {
  return solve(make_problem(parse_spec(spec)), find_cpu("adders"));
}

TEST_CASE("adders counts only additions, on integers wider than the type") {
  CHECK(solve_in_adders("x * -8").cost.length == 0);
  CHECK(solve_in_adders("x * 0, x").cost.length == 0);
  CHECK(solve_in_adders("x * 0xFFFFFFFF").cost.length == 1);
  CHECK(solve_in_adders("x * -0xFFFFFFFFFFFFFFFF").cost.length == 1);
  const Solution shared = solve_in_adders("x * 23, x * 81, x * -46, x * 23, x * 9");
  CHECK((shared.cost.length == 3 && shared.optimality.optimal));
  for (const char* spec : {"x / 3", "x * 3 + 1", "x << 64"}) {
    CHECK_THROWS_AS(solve_in_adders(spec), Error);
  }
}

TEST_CASE("the bulk proof accepts only right programs") {
  const Program program{adders::read("v1 = x + (x << 2)"), adders::read("y = (v1 << 3) - x")};
  CHECK(multiplies_by(program, 0, 39));
  CHECK_FALSE(multiplies_by(program, 0, 41));
  CHECK_FALSE(multiplies_by(program, 1, 39));
  CHECK_FALSE(multiplies_by(program, 0, 39 + 256));
  CHECK(multiplies_by(program, 0, 39 + 256, 8));
  CHECK_FALSE(multiplies_by({adders::read("y = v1 + x")}, 0, 1));
  // x + 2^128 x is x only if integers wrap.
  CHECK_FALSE(
      multiplies_by({adders::read("v1 = (x << 64)"), adders::read("y = (v1 << 64) + x")}, 0, 1));
  for (const char* line : {"y = x * 3", "y = (x << 127)", "y33 = x", "y = x +", ""}) {
    CHECK_THROWS_AS(adders::read(line), Error);
  }
}

TEST_CASE("lists of values") {
  CHECK(parse_values("3, -7,1e1..0x14") == std::vector<Range>{{3, 3}, {-7, -7}, {10, 20}});
  for (const char* text : {"", "3,", "5..1", "a", "1..2..3", "0..1<<41", "1<<70"}) {
    CHECK_THROWS_AS(parse_values(text), Error);
  }
}

TEST_CASE("the rows of separate ranges, on any number of threads, are those of the whole") {
  for (const char* target : {"adders", "cortex-m4"}) {
    const std::string whole = table(request("x * c", "-20..20,4080..4120", target));
    const std::string parts = tbb::task_arena(1).execute([&] {
      return table(request("x * c", "-20..3", target)) +
             without_header(table(request("x * c", "4..20,4080..4100", target))) +
             without_header(table(request("x * c", "4101..4120", target)));
    });
    CHECK(whole == parts);
  }
}

TEST_CASE("a summary counts the rows that --max-cost keeps") {
  TableRequest cheap = request("x * c", "1..700", "adders");
  cheap.max_cost = 1;
  CHECK(table(cheap, TableFormat::csv, true) ==
        "length,rows,optimal,first,class\n0,10,10,1,the adder graphs of the atlas\n"
        "1,72,72,3,the adder graphs of the atlas\n");
  CHECK(check(table(cheap)) == std::pair{82, 0});
  TableRequest on_cpu = request("x * c", "-40..60", "rv32i");
  const std::string all = table(on_cpu, TableFormat::csv, true);
  on_cpu.max_cost = 3;
  CHECK(table(on_cpu, TableFormat::csv, true) == all.substr(0, all.find("\n4,") + 1));
  cheap.values = parse_values("11");
  CHECK_THROWS_WITH(check(table(cheap, TableFormat::json)), Catch::Contains("no rows"));
}

TEST_CASE("a bad row is named before anything is written") {
  const auto error = [](const TableRequest& bad) { return error_of([&] { table(bad); }); };
  CHECK(error(request("x / c", "-2..2", "rv32im", {}, "i32")).starts_with("for c = 0: "));
  CHECK(error(request("x * 3 / c", "5,2", "rv32im", {})).starts_with("for c = 2: "));
  CHECK_THROWS_AS(check_request(request("x / c", "1..2", "adders")), Error);
  CHECK(error(request("x * 3", "1..2", "rv32im")).contains("letter c"));
}

TEST_CASE("saved tables of every CPU are proved again") {
  for (const Cpu* cpu : known_cpus()) {
    CAPTURE(cpu->name);
    const bool divides = !cpu->isa->is_model;
    const TableRequest rows =
        request(divides ? "x / c, x % c" : "-x * c", "-7,1,10,16", cpu->name, {.effort = 1}, "i32");
    CHECK(check(table(rows)) == std::pair{4, 0});
    CHECK(check(table(rows, TableFormat::json)) == std::pair{4, 0});
  }
}

TEST_CASE("a saved sequence may end in a label") {
  const std::string saved = table(request("x % c", "3221225472", "sifive-u74"));
  CHECK(saved.contains("; 1:\""));
  CHECK(check(saved) == std::pair{1, 0});
}

TEST_CASE("saved tables are read as people keep them, and changes are caught") {
  const std::string csv = table(request("x * c", "3..9", "arm1176"));
  CHECK(check("\xEF\xBB\xBF" + boost::replace_all_copy(csv, "\n", "\r\n\r\n")).first == 7);
  CHECK(check(csv + table(request("x * c", "3..9", "adders"))) == std::pair{14, 0});
  CHECK(check(replaced(csv, "lsl #3", "lsl #4")) == std::pair{6, 1});
  CHECK(check(replaced(csv, "\n6,2,", "\n6,1,")) == std::pair{6, 1});
  CHECK(check(replaced(csv, "\"add r0", "\"mov r4, r0; add r0")) == std::pair{6, 1});
  const std::string json = table(request("x * c", "3..9", "adders"), TableFormat::json);
  CHECK(check(replaced(json, "<< 3", "<< 4")) == std::pair{6, 1});
  CHECK(error_of([&] {
          check(replaced(json, "\"format\": 1", "\"format\": 2"));
        }).contains("format '2'"));
  for (const std::string& broken : {std::string(), std::string("a,b\n1,2\n"), std::string("{}"),
                                    csv.substr(0, csv.size() - 30), json.substr(0, 300)}) {
    CHECK_THROWS_AS(check(broken), Error);
  }
}

TEST_CASE("tables of format 1 stay readable") {
  CHECK(check("c,length,cycles,bytes,optimal,sequence,lower_bound,spec,type,result,range,target,"
              "options,format\n"
              "5,2,2,8,true,\"slli a1, a0, 2; add a0, a0, a1\",2,x * c,u32,u32,,rv32i,,1\n") ==
        std::pair{1, 0});
  CHECK(check(R"json({"rows": [{"c": 7, "length": 1, "instructions": ["y = (x << 3) - x"]}],
                  "format": 1, "options": "--goal length", "range": "0..255", "result": "u8",
                  "spec": "x * c", "target": "adders", "type": "u8"})json") == std::pair{1, 0});
}

TEST_CASE("the tables kept in the project are current") {
  const TemporaryFolder folder;
  run_checked({"tables/published/regenerate", BYCONST_PROGRAM, folder.path()},
              {.time_limit = std::chrono::minutes(5)});
  for (const char* name : {"arm1176-multiply.txt", "rv32i-multiply.txt", "cortex-m0-divide.txt"}) {
    INFO(name << " is stale: run tables/published/regenerate");
    CHECK((read_text(folder.file(name)) == read_text(fmt::format("tables/published/{}", name))));
  }
}

struct Lookup {
  const char* spec;
  const char* type;
  const char* values;
  const char* target;
};

// The tables.h that lookup_check.c includes.
std::string lookup_tables(Language language) {
  constexpr std::array<Lookup, 12> lookups{{
      {"x / c", "u8", "1..255", "host"},
      {"x % c", "i8", "-128..-1,1..127", "host"},
      {"x / c", "i16", "-9..-1,7,100", "host"},
      {"x % c", "u16", "1..40", "host"},
      {"x / c", "u32", "1..40,4294967295", "host"},
      {"x / c", "i32", "-2147483648,-9..-1,1..9", "host"},
      {"x % c", "u64", "1..20,18446744073709551615", "host"},
      {"x / c", "i64", "-9223372036854775808,-7,-1,1..9", "host"},
      {"x * c", "u32", "-100..200", "arm1176"},
      {"x * c", "i16", "0..50,77,99..110", "rv32i"},
      {"x * c", "i64", "-30..30", "neoverse-n1"},
      {"x * c", "u64", "0..99,18446744073709551615", "adders"},
  }};
  std::string headers;
  std::string checks = "#define COMPARE_ALL";
  for (const Lookup& lookup : lookups) {
    const std::string name = fmt::format("table{}", &lookup - lookups.data());
    const TableRequest rows = request(lookup.spec, lookup.values, lookup.target, {}, lookup.type);
    headers += lookup_header(rows, language, name);
    checks += fmt::format(" COMPARE({}, {}, {}, {})", name, rows.heading.type.c_name(),
                          lookup.spec[2], lookup.spec[2] == '*' ? "uint64_t" : "__int128");
  }
  return headers + checks + '\n';
}

TEST_CASE("lookup headers compile cleanly and agree with the operators") {
  const TemporaryFolder folder;
  const auto outcome = [&](const std::string& tables, const std::string& language,
                           const std::string& standard, const std::string& option) {
    run_checked({"gcc", "-x", language, standard, option, "-fsyntax-only", "-Wall", "-Wextra",
                 "-Wpedantic", "-Wconversion", "-Wsign-conversion", "-Werror",
                 folder.write("tables.h", tables)});
    run_checked({"gcc", "-x", language, standard, option, "-w", "-fsanitize=undefined", "-I",
                 folder.path(), "tests/tables/lookup_check.c", "-o", folder.file("check")});
    const RunResult result = run({folder.file("check")});
    return result.out + result.err;
  };
  CHECK(outcome(lookup_tables(Language::c), "c", "-std=c99", "-U__SIZEOF_INT128__") == "right\n");
  CHECK(outcome(lookup_tables(Language::cpp) +
                    "static_assert(table4(100, 7) == 14 && table8(3, 22) == 66);\n",
                "c++", "-std=c++17", "-Wold-style-cast") == "right\n");
}

TEST_CASE("lookup headers refuse what they cannot hold") {
  const auto header = [](const TableRequest& rows, const std::string& name = "f") {
    return lookup_header(rows, Language::c, name);
  };
  CHECK_THROWS_AS(header(request("x * c + 1", "1..9", "host")), Error);
  CHECK_THROWS_AS(header(request("x / c", "1..300", "host", {}, "u8")), Error);
  CHECK_THROWS_AS(header(request("x * c", "1..9", "rv32i", {}, "u64")), Error);
  CHECK_THROWS_AS(header(request("x * c", "1..1e7", "host")), Error);
  CHECK_THROWS_AS(header(request("x * c", "1..9", "host"), "f(); int g"), Error);
}

}  // namespace
}  // namespace byconst
