// The variables that a function can reach, and checked access to them. A pointer is a Term: an
// unknown for the object, plus an offset.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/memory.hpp"
#include "machine/paths.hpp"
#include "read/ir/module.hpp"

namespace byconst::ir {

// One Value for each leaf of a Layout.
using Values = std::vector<Value>;

// All that differs from one path to another.
class State {
 public:
  explicit State(Circuit& circuit) : memory(circuit.graph), marks(circuit.graph), path_(circuit) {}

  Path& path() { return path_; }
  void merge(State other);

  Memory memory;
  Memory marks;                                // for each byte, a Mark
  std::map<std::string_view, Values> carried;  // from one block to another; what is returned at ""

 private:
  Path path_;
};

enum class Mark : std::uint8_t { dead, unset, set };

class Objects {
 public:
  // What an access is made with.
  struct Access {
    State& state;
    const Origin& origin;
  };

  Objects(TermGraph& graph, int pointer_bits)
      : graph_(&graph), pointer_bits_(pointer_bits), constants_(graph) {}

  // Each returns the new object's address.
  Value add_local(State& state, const std::string& name, std::int64_t size);
  Value add_global(const std::string& name);  // of which nothing is known
  void make_constant(Value global, const Layout& layout, const Values& values);

  void mark(State& state, Value local, Mark mark);
  void remove(State& state, Value local);

  // These throw Error for memory that is not known, and require the rest to be inside an object.
  Value load(Access at, Value address, int bits) const;
  Value is_set(Access at, Value address, int bits) const;
  void store(Access at, Value address, Value value);
  void copy(Access at, Value to, Value from, std::int64_t size);

  std::string name_of(Value address) const;
  // The bytes, from its start, up to the last one that any path has stored.
  std::int64_t bytes_written(Value object) const { return objects_.at(object.term).written; }
  void forget_writes(Value object) { objects_.at(object.term).written = 0; }

 private:
  enum class Kind : std::uint8_t { local, constant, unknown, gone };
  struct Object {
    std::string name;
    Kind kind = Kind::unknown;
    std::int64_t size = 0;
    std::int64_t written = 0;
    bool may_be_dead = false;
  };

  std::vector<Choice> reach(Access at, Value address, int bits) const;
  Value marks_of(Mark mark, int bits) const;
  Value marks_at(Access at, Value address, int bits) const;
  void put(Access at, Value address, Value value, Value marks);

  TermGraph* graph_;
  int pointer_bits_;
  std::map<Term, Object> objects_;
  Memory constants_;
};

inline Value offset_by(Value address, std::int64_t bytes) { return address + address.like(bytes); }

}  // namespace byconst::ir
