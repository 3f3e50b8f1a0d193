#include "compiler/frontend/substitutes.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "compiler/classfile/call_sites.hpp"
#include "compiler/classfile/linker.hpp"
#include "compiler/frontend/reasons.hpp"

namespace offload::compiler {
namespace {

struct Replacement {
  std::string_view original;
  /// In kSubstitutes.
  std::string_view substitute;
};

constexpr auto kWithSubstitutes = std::to_array<Replacement>(
    {{"java/awt/image/BufferedImage", "Images"},
     {"java/lang/Enum", "Identities"},
     {"java/lang/Integer", "Numerals"},
     {"java/lang/Long", "Numerals"},
     {"java/lang/Math", "Randoms"},
     {"java/lang/Object", "Identities"},
     {"java/lang/StrictMath", "Randoms"},
     {"java/lang/String", "Strings"},
     {"java/lang/System", "Identities"},
     {"java/nio/Buffer", "Memory"},
     {"java/util/Arrays", "ArrayMethods"},
     {"java/util/Collection", "Sources"},
     {"java/util/Optional", "Sources"},

     {"java/util/Random", "RandomStreams"},
     {"java/util/SplittableRandom", "RandomStreams"},
     {"java/util/concurrent/ThreadLocalRandom", "RandomStreams"},
     {"java/util/concurrent/ThreadLocalRandom", "Randoms"},
     {"java/util/concurrent/atomic/AtomicBoolean", "AtomicFlags"},
     {"java/util/concurrent/atomic/AtomicInteger", "AtomicInts"},
     {"java/util/concurrent/atomic/AtomicIntegerArray", "AtomicIntArrays"},
     {"java/util/concurrent/atomic/AtomicLong", "AtomicLongs"},
     {"java/util/concurrent/atomic/AtomicLongArray", "AtomicLongArrays"},
     {"java/util/concurrent/atomic/DoubleAccumulator", "Adders"},
     {"java/util/concurrent/atomic/DoubleAdder", "Adders"},
     {"java/util/concurrent/atomic/LongAccumulator", "Adders"},
     {"java/util/concurrent/atomic/LongAdder", "Adders"},
     {"java/util/stream/DoubleStream", "Doubles"},
     {"java/util/stream/IntStream", "Ints"},
     {"java/util/stream/LongStream", "Longs"},
     {"java/util/stream/Stream", "References"},
     {"jdk/internal/foreign/AbstractMemorySegmentImpl", "Segments"},
     {"jdk/internal/misc/ScopedMemoryAccess", "Memory"},
     {"jdk/internal/misc/Unsafe", "ArrayMethods"},
     {"jdk/internal/util/ArraysSupport", "ArrayMethods"}});

constexpr auto kStandIns = std::to_array<Replacement>({{"java/lang/StringBuilder", "Text"},
                                                       {"java/lang/foreign/MemorySegment", "Slice"},
                                                       {"java/util/stream/DoubleStream", "Doubles"},
                                                       {"java/util/stream/IntStream", "Ints"},
                                                       {"java/util/stream/LongStream", "Longs"},
                                                       {"java/util/stream/Stream", "References"}});

constexpr auto kBarred = std::to_array<std::string_view>(
    {"java/io/", "java/net/", "java/nio/channels/", "java/nio/charset/", "java/nio/file/",
     "java/text/", "java/lang/Class", "java/lang/StringBuffer", "java/lang/Thread",
     "java/lang/invoke/", "java/lang/ref/", "java/lang/reflect/", "java/util/Formatter",
     "java/util/concurrent/", "java/util/logging/", "java/util/stream/",
     "jdk/internal/misc/ScopedMemoryAccess", "jdk/internal/misc/Unsafe", "sun/misc/Unsafe"});
constexpr auto kNotBarred = std::to_array<std::string_view>(
    {"java/util/concurrent/CopyOnWrite", "java/util/concurrent/ThreadLocalRandom",
     "java/util/concurrent/TimeUnit", "java/util/concurrent/atomic/", "java/util/logging/Level",
     "java/util/logging/Logger", "java/util/stream/Collector"});

/// Such as the one with which a stream boxes its elements.
bool is_function_of_a_step(const Method& method) {
  const std::string& owner = method.owner->name();
  return owner.starts_with("java/util/stream/") &&
         (owner.find("Pipeline$$Lambda") != std::string::npos ||
          (owner.ends_with("Pipeline") && method.name.starts_with("lambda$")));
}

Class& substitute_class(Class& user, std::string_view name) {
  return user.resolve(std::string(kSubstitutes).append(name));
}

std::string_view parameters_of(const Method& method) {
  return std::string_view(method.descriptor).substr(0, method.descriptor.find(')'));
}

/// A parameter of type Object takes any reference, since some of the JDK's types cannot be named.
bool takes(const Method& substitute, const Method& original, Class& receiver) {
  std::vector<std::string_view> wanted = Signature(original.descriptor).parameter_descriptors;
  const std::string own = descriptor_of_class(receiver.name());
  if (!original.is(kStatic)) wanted.insert(wanted.begin(), own);
  return std::ranges::equal(Signature(substitute.descriptor).parameter_descriptors, wanted,
                            [](std::string_view taken, std::string_view given) {
                              return taken == given || (taken == "Ljava/lang/Object;" &&
                                                        type_of(given) == Type::kReference);
                            });
}

const Method* substitute_for(const Method& original, Class& type) {
  const Method* chosen = nullptr;
  for (const auto& [replaced, substitute] : kWithSubstitutes) {
    if (replaced != type.name() || original.is_constructor()) continue;
    for (const Method& method : substitute_class(type, substitute).methods()) {
      const bool fits = method.name == original.name && method.is(kStatic) && method.is(kPublic) &&
                        takes(method, original, type);
      if (fits && (chosen == nullptr || parameters_of(method) == parameters_of(original)))
        chosen = &method;
    }
  }
  return chosen;
}

/// The results may differ, since a stand-in returns stand-ins.
const Method& counterpart(Class& stand_in, const Method& called) {
  for (Class* step = &stand_in; is_substitute(*step); step = step->superclass()) {
    for (const Method& method : step->methods()) {
      if (method.name == called.name && parameters_of(method) == parameters_of(called) &&
          !method.is(kStatic | kPrivate))
        return method;
    }
  }
  throw refusal_of(called);
}

}  // namespace

bool is_in_jdk(const Class& type) {
  return type.name().starts_with("java/") || type.name().starts_with("jdk/") ||
         type.name().starts_with("sun/");
}

bool is_substitute(const Class& type) { return type.name().starts_with(kSubstitutes); }

Class& stand_in_for(Class& type) {
  const auto* found = std::ranges::find(kStandIns, type.name(), &Replacement::original);
  return found == kStandIns.end() ? type : substitute_class(type, found->substitute);
}

Class& apparent_class(Class& type) {
  if (!is_substitute(type)) return type;
  const auto* found =
      std::ranges::find(kStandIns, std::string_view(type.name()).substr(kSubstitutes.size()),
                        &Replacement::substitute);
  return found == kStandIns.end() ? type : type.resolve(std::string(found->original));
}

const Method& implementation_of(const Method& called, Class* receiver, bool is_virtual) {
  if (receiver != nullptr && !is_substitute(*called.owner) &&
      &apparent_class(*receiver) != receiver)
    return counterpart(*receiver, called);
  const Method& selected =
      receiver != nullptr && is_virtual ? select_method(*receiver, called) : called;
  for (Class* type : {is_virtual ? receiver : nullptr, selected.owner}) {
    if (const Method* substitute = type == nullptr ? nullptr : substitute_for(selected, *type))
      return *substitute;
  }
  const auto holds_it = [&](std::string_view part) {
    return selected.owner->name().starts_with(part);
  };
  if (std::ranges::any_of(kBarred, holds_it) && std::ranges::none_of(kNotBarred, holds_it) &&
      !is_function_of_a_step(selected))
    throw refusal_of(selected);
  return selected;
}

const Method& substitute_named(Class& user, std::string_view type, std::string_view name) {
  return *std::ranges::find(substitute_class(user, type).methods(), name, &Method::name);
}

}  // namespace offload::compiler
