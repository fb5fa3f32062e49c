// A language's compilers: one that shows the source as LLVM's text, and the user's own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "read/c/text.hpp"
#include "read/c_source.hpp"
#include "read/ir/run.hpp"

namespace byconst::c {

struct Front {
  SourceText source;
  ir::Compiled compiled;
  std::string function;      // the name to look for
  const Cpu* cpu = nullptr;  // that the object is for
  Provenance provenance;
  // Compiles again with a function that calls `function` on x, which may be a template. Null
  // unless the language has them.
  std::function<void(Front& front, Type type)> instantiate;
  // The object that the user's compiler makes, with `entry` after the source and any more flags.
  std::function<std::string(const SourceText& source, const std::string& entry,
                            const CommandLine& more)>
      build;
  CommandLine leaner;   // flags that save time, and change nothing but __builtin_constant_p
  CommandLine plainer;  // flags that keep it to what can be read
};

// Each throws LineError.
Front open_c(const std::string& path, const CRequest& request);
Front open_rust(const std::string& text, const CRequest& request);

}  // namespace byconst::c
