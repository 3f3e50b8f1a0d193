#include "lookahead/value.hpp"

#include <fmt/format.h>

#include "lookahead/path_observer.hpp"

namespace offload::lookahead {
namespace {

std::string_view words_for(Doubt doubt) {
  switch (doubt) {
    case Doubt::kClock:
      return "the time";
    case Doubt::kIdentityHash:
      return "an identity hash code";
    case Doubt::kNanBits:
      return "the bits of a NaN";
    case Doubt::kRace:
      return "a value that is neither final nor local, beside other threads";
    case Doubt::kWeakReference:
      return "a reference that the collector may clear";
    case Doubt::kLambdaIdentity:
      return "the identity of a lambda";
    default:
      return "a null or an object that the JIT compiler has removed";
  }
}

}  // namespace

Value Value::narrowed(Type type) const {
  if (kind != Kind::kNumber) return *this;
  switch (type) {
    case Type::kBoolean:
      return of(bits & 1);
    case Type::kByte:
      return of(((bits & 0xFF) ^ 0x80) - 0x80);
    case Type::kChar:
      return of(static_cast<std::uint16_t>(bits));
    case Type::kShort:
      return of(static_cast<std::int16_t>(bits));
    default:
      return *this;
  }
}

void stop(const std::string& deed) { throw PathEnds("the code " + deed); }

void stop_at_unknown(Value value, std::string_view use) {
  stop(fmt::format("{} {}", use, words_for(static_cast<Doubt>(value.bits))));
}

void stop_at_throw(std::string_view exception) { stop(fmt::format("throws {}", exception)); }

}  // namespace offload::lookahead
