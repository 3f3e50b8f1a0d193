// What the compiler needs to know of a running JVM. Nothing here may initialise a class.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/types.hpp"
#include "device/immovable.hpp"

namespace offload::compiler {

class Class;

/// The access flags of the class file format.
enum Modifier : std::uint16_t {
  kPublic = 0x1,
  kPrivate = 0x2,
  kProtected = 0x4,
  kStatic = 0x8,
  kFinal = 0x10,
  kSynchronized = 0x20,
  kVolatile = 0x40,
  kNative = 0x100,
  kAbstract = 0x400,
  kSynthetic = 0x1000,
};

struct Member {
  Class* owner = nullptr;
  std::string name{};
  std::string descriptor{};
  unsigned modifiers = 0;
  /// For the Class's own use.
  void* id = nullptr;

  [[nodiscard]] bool is(unsigned any_of) const { return (modifiers & any_of) != 0; }
};

struct Field : Member {
  /// The compiler makes up all but the first kind, so that a walk of the heap fetches them.
  enum class Source : std::uint8_t {
    kDeclared,
    kString,  ///< The interned string `text`.
    kClass,   ///< The Class object of `literal`.
    kIdentityHash,
    kNativeMemory,  ///< What a direct buffer or a segment covers, as an array of bytes, or null.
  };

  Source source = Source::kDeclared;
  /// In modified UTF-8.
  std::string text{};
  Class* literal = nullptr;

  static Field made_up(Source source, Class* owner = nullptr) {
    Field field;
    field.source = source;
    field.owner = owner;
    return field;
  }

  [[nodiscard]] Type type() const { return type_of(descriptor); }
};

struct Method : Member {
  [[nodiscard]] bool is_constructor() const { return name == "<init>"; }
};

struct MethodBody {
  std::vector<std::uint8_t> bytecode;
  /// Source lines, by the offset at which each starts.
  std::map<int, int> lines;
};

/// A constant that a class gives to the bootstrap method of an invokedynamic.
struct BootstrapArgument {
  enum class Kind : std::uint8_t {
    kOther,
    kInt,
    kString,
    kClass,
    kMethodType,
    kMethodHandle,
    kEnum
  };

  Kind kind = Kind::kOther;
  /// An int, or a handle's reference kind (JVMS 5.4.3.5).
  int number = 0;
  /// A class, or the one that has the method or the enum constant.
  std::string type{};
  /// A string, or the name of that member.
  std::string text{};
  std::string descriptor{};
};

/// A function of doubles that the JVM runs as machine code, translated for a kernel. Where it meets
/// a path that was not, its result fails `machine::is_answer`.
struct MachineCode {
  std::string function;
  std::string source;
};

/// One object for each class, so that addresses can be compared. Any method that asks the JVM may
/// throw Unsupported.
class Class : Immovable {
 public:
  virtual ~Class() = default;

  /// As in a constant pool, such as "java/util/List" or "[I". A hidden class has no suffix.
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Where the search for a free Node::class_id starts. It depends only on the name.
  [[nodiscard]] virtual int usual_id() const { return 0; }
  virtual std::string source_file() = 0;
  virtual bool is_interface() = 0;
  virtual bool is_initialised() = 0;
  virtual bool is_subtype_of(Class& other) = 0;
  /// The element type of a DeviceArray; void for any other class.
  [[nodiscard]] virtual Type resident_elements() const = 0;

  virtual Class* superclass() = 0;
  virtual std::vector<Class*> interfaces() = 0;
  /// Those that the class itself declares. Their addresses last.
  virtual const std::vector<Field>& fields() = 0;
  virtual const std::vector<Method>& methods() = 0;

  /// The entries as they stand in a class file, without their count.
  virtual std::vector<std::uint8_t> constant_pool() = 0;
  virtual MethodBody body(const Method& method) = 0;
  /// Of the invokedynamic at this index of the pool.
  virtual std::vector<BootstrapArgument> bootstrap_arguments(int index) = 0;
  /// Of a static int, long or narrower field, once the class is initialised.
  virtual std::int64_t static_value(const Field& field) = 0;
  /// For an inexact function of Math or StrictMath. It lasts for good, and is null if the JVM goes
  /// by the bytecode. Throws Unsupported if a kernel could not be sure to give the JVM's bits.
  virtual const MachineCode* machine_code(const Method& method) = 0;
  /// The class that this one means by `name`.
  virtual Class& resolve(const std::string& name) = 0;

  /// The element type of an array or a DeviceArray; void for any other class.
  [[nodiscard]] Type elements() const {
    return name().starts_with('[') ? type_of(std::string_view(name()).substr(1))
                                   : resident_elements();
  }
};

}  // namespace offload::compiler
