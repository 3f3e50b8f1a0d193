#include "jvm/java_survey.hpp"

#include <algorithm>

#include "jvm/java_heap_reader.hpp"
#include "jvm/jvm_classes.hpp"
#include "plan/tuning.hpp"

namespace offload::jvm {
namespace {

struct SurveyMethods {
  explicit SurveyMethods(JNIEnv* env)
      : of_survey(env, "dev/offload/internal/heap/Survey"),
        of_findings(env, "dev/offload/internal/heap/Findings") {}

  MethodFinder of_survey;
  MethodFinder of_findings;
  jmethodID constructor = of_survey("<init>", "(IIIJZ)V");
  jmethodID add_shape = of_survey("addShape", "(ILjava/lang/Class;IIIIZI)V");
  jmethodID align_for_wide_loads = of_survey("alignForWideLoads", "(I)V");
  jmethodID add_member = of_survey("addMember", "(ILjava/lang/Class;Ljava/lang/String;IIIZZ)V");
  jmethodID allow = of_survey("allow", "(II)V");
  jmethodID add_known = of_survey("addKnown", "(ILjava/lang/Object;I)V");
  jmethodID add_table = of_survey("addTable", "([Ljava/lang/Object;III)I");
  jmethodID pending = of_survey("pending", "()I");
  jmethodID is_warm = of_survey("isWarm", "()Z");
  jmethodID visit_next = of_survey("visitNext", "()V");
  jmethodID findings = of_survey("findings", "()Ldev/offload/internal/heap/Findings;");
  jmethodID parts = of_survey("parts", "()[J");
  jmethodID locate = of_survey("locate", "([J[J)V");
  jmethodID fill = of_survey("fill", "(IJJJ)Z");
  jmethodID scatter = of_survey("scatter", "(IJILdev/offload/internal/heap/Decoder;)V");
  jmethodID misfit_targets = of_findings("misfitTargets", "()[J");
  jmethodID misfit = of_findings("misfit", "(I)Ljava/lang/Object;");
  jmethodID conflicts = of_findings("conflicts", "()[J");
  jmethodID meetings = of_findings("meetings", "()[J");
};

const SurveyMethods& survey_methods() {
  static const SurveyMethods found(current_env());
  return found;
}

jint number_or_none(std::optional<std::size_t> number) {
  return number ? static_cast<jint>(*number) : -1;
}

jlongArray new_longs(JNIEnv* env, std::span<const DevicePointer> values) {
  const auto length = static_cast<jsize>(values.size());
  jlongArray array = unless_out_of_room(env, env->NewLongArray(length));
  env->SetLongArrayRegion(array, 0, length, reinterpret_cast<const jlong*>(values.data()));
  return unless_out_of_room(env, array);
}

}  // namespace

RunsForJava::RunsForJava(std::span<const HeapAccess::Run> runs)
    : count_(static_cast<jint>(runs.size())) {
  for (std::size_t at = 0; const auto& [offset, bytes] : runs) {
    numbers_.at(at++) = static_cast<jlong>(offset);
    numbers_.at(at++) = static_cast<jlong>(bytes.size());
    numbers_.at(at++) = reinterpret_cast<jlong>(bytes.data());
  }
}

JavaSurvey::JavaSurvey(JNIEnv* env, const Shapes& shapes, const SurveyTerms& terms)
    : env_(env),
      survey_(env, env->NewObject(survey_methods().of_survey.type(), survey_methods().constructor,
                                  static_cast<jint>(shapes.shapes().size()),
                                  static_cast<jint>(shapes.targets().size()),
                                  static_cast<jint>(terms.known), static_cast<jlong>(terms.shared),
                                  as_jboolean(terms.learns))) {
  for (std::size_t number = 0; const ObjectShape& shape : shapes.shapes())
    describe(shape, number++);
  for (jint number = 0; const Target& target : shapes.targets()) {
    if (target.allows_null) call_with_room(env, survey_, survey_methods().allow, number, -1);
    for (const std::size_t shape : target.shapes)
      call_with_room(env, survey_, survey_methods().allow, number, static_cast<jint>(shape));
    ++number;
  }
}

LocalRef<jobject> JavaSurvey::findings() const {
  return {env_,
          unless_out_of_room(env_, env_->CallObjectMethod(survey_, survey_methods().findings))};
}

void JavaSurvey::describe(const ObjectShape& shape, std::size_t number) {
  // No object can have a class that is gone, but a target may still list it.
  const LocalRef<jclass> type(env_, env_->NewLocalRef(weak_class(*shape.node().type)));
  if (type == nullptr) return;
  call_with_room(env_, survey_, survey_methods().add_shape, static_cast<jint>(number), type.get(),
                 shape.node().class_id, static_cast<jint>(shape.width()),
                 static_cast<jint>(shape.needs_room ? sizeof(jlong) : 0), shape.longest_copied,
                 as_jboolean(shape.has_identity), number_or_none(shape.elements));
  if (std::ranges::any_of(shape.nodes, &compiler::Node::is_loaded_wide))
    call_with_room(env_, survey_, survey_methods().align_for_wide_loads, static_cast<jint>(number));
  for (const ObjectShape::Member& member : shape.members) {
    const compiler::Field& field = *member.field;
    const LocalRef<jstring> name(
        env_, field.source == compiler::Field::Source::kDeclared
                  ? unless_out_of_room(env_, env_->NewStringUTF(field.name.c_str()))
                  : nullptr);
    call_with_room(env_, survey_, survey_methods().add_member, static_cast<jint>(number),
                   weak_class(*field.owner), name.get(), number_or_none(member.offset),
                   static_cast<jint>(compiler::width(field.type())), number_or_none(member.target),
                   as_jboolean(member.read), as_jboolean(member.written));
  }
}

void JavaSurvey::add_known(std::size_t number, Handle object, int class_id) {
  call_with_room(env_, survey_, survey_methods().add_known, static_cast<jint>(number),
                 object_of(object), class_id);
}

std::size_t JavaSurvey::add_table(Handle array, std::size_t shape, int first, int end) {
  return static_cast<std::size_t>(unless_out_of_room(
      env_, env_->CallIntMethod(survey_, survey_methods().add_table, object_of(array),
                                static_cast<jint>(shape), first, end)));
}

std::size_t JavaSurvey::pending() {
  if (lacked_room_) throw std::bad_alloc();
  return static_cast<std::size_t>(
      unless_out_of_room(env_, env_->CallIntMethod(survey_, survey_methods().pending)));
}

bool JavaSurvey::is_warm() {
  return unless_out_of_room(env_, env_->CallBooleanMethod(survey_, survey_methods().is_warm)) ==
         JNI_TRUE;
}

void JavaSurvey::visit_next() noexcept {
  if (lacked_room_) return;
  JNIEnv* env = current_env();
  env->CallVoidMethod(survey_, survey_methods().visit_next);
  if (drop_exception(env)) lacked_room_ = true;
}

std::vector<jlong> JavaSurvey::numbers_from(jobject object, jmethodID method) {
  const LocalRef<jlongArray> array(
      env_, unless_out_of_room(env_, env_->CallObjectMethod(object, method)));
  std::vector<jlong> numbers(static_cast<std::size_t>(env_->GetArrayLength(array)));
  env_->GetLongArrayRegion(array, 0, static_cast<jsize>(numbers.size()), numbers.data());
  return unless_out_of_room(env_, std::move(numbers));
}

HeapSurvey::Pairs JavaSurvey::pairs_from(jmethodID method) {
  Pairs pairs;
  for (const jlong pair : numbers_from(findings(), method))
    pairs.emplace_back(static_cast<std::uint64_t>(pair) >> 32U, static_cast<std::uint32_t>(pair));
  return pairs;
}

std::vector<std::size_t> JavaSurvey::misfit_targets() {
  const std::vector<jlong> targets = numbers_from(findings(), survey_methods().misfit_targets);
  return {targets.begin(), targets.end()};
}

Handle JavaSurvey::misfit(std::size_t position) {
  return handle_of(unless_out_of_room(
      env_,
      env_->CallObjectMethod(findings(), survey_methods().misfit, static_cast<jint>(position))));
}

HeapSurvey::Pairs JavaSurvey::conflicts() { return pairs_from(survey_methods().conflicts); }

HeapSurvey::Pairs JavaSurvey::meetings() { return pairs_from(survey_methods().meetings); }

std::vector<HeapSurvey::Part> JavaSurvey::parts() {
  const std::vector<jlong> facts = numbers_from(survey_, survey_methods().parts);
  const auto fact = [&](std::size_t at) { return static_cast<std::size_t>(facts[at]); };
  std::vector<Part> all;
  for (std::size_t at = 0; at < facts.size(); at += 4) {
    all.push_back({fact(at), fact(at + 1), fact(at + 2),
                   facts[at + 3] < 0 ? std::nullopt : std::optional(fact(at + 3))});
  }
  return all;
}

void JavaSurvey::locate(std::span<const DevicePointer> of_parts,
                        std::span<const DevicePointer> of_known) {
  const LocalRef<jlongArray> parts(env_, new_longs(env_, of_parts));
  const LocalRef<jlongArray> known(env_, new_longs(env_, of_known));
  call_with_room(env_, survey_, survey_methods().locate, parts.get(), known.get());
}

std::optional<HeapAccess::Failure> JavaSurvey::fill(std::size_t part, std::size_t offset,
                                                    std::span<std::byte> to,
                                                    CopyStyle style) noexcept {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): no kernel reads what is not written.
  alignas(kLineBytes) std::array<std::byte, kWindowBytes> window;
  JNIEnv* env = current_env();
  for (std::size_t done = 0; done < to.size(); done += window.size()) {
    const std::span some = std::span(window).first(std::min(window.size(), to.size() - done));
    const jboolean fits = env->CallBooleanMethod(
        survey_, survey_methods().fill, static_cast<jint>(part), static_cast<jlong>(offset + done),
        static_cast<jlong>(some.size()), reinterpret_cast<jlong>(some.data()));
    if (drop_exception(env)) return HeapAccess::Failure::kNoRoom;
    if (fits != JNI_TRUE) return HeapAccess::Failure::kChanged;
    copy_bytes(some, &to[done],
               some.size() < tuning::kLeastStreamedRun ? CopyStyle::kCached : style);
  }
  return std::nullopt;
}

void JavaSurvey::scatter(std::size_t part, std::span<const HeapAccess::Run> runs) noexcept {
  JNIEnv* env = current_env();
  const RunsForJava written(runs);
  env->CallVoidMethod(survey_, survey_methods().scatter, static_cast<jint>(part), written.address(),
                      written.count(), nullptr);
  drop_exception(env);
}

bool JavaSurvey::has_stack_to_spare() noexcept {
  // More than the commit's frames need, and less than the JVM keeps free for native code.
  const std::array<volatile char, 32 * kKiB> below{};
  env_->CallIntMethod(survey_, survey_methods().pending);
  return !drop_exception(env_) && below[0] == 0;
}

}  // namespace offload::jvm
