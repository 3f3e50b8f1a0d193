// Calls dev.offload.internal.heap.Keeper, for surveys that stay on the card.
#include <new>

#include "device/host_os.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_survey.hpp"

namespace offload::jvm {
namespace {

struct KeeperMethods {
  explicit KeeperMethods(JNIEnv* env)
      : of_keeper(env, "dev/offload/internal/heap/Keeper"),
        of_reference(env, "java/lang/ref/Reference"),
        keeper(FieldFinder(env, "dev/offload/internal/heap/Survey")(
            "keeper", "Ldev/offload/internal/heap/Keeper;")) {}

  MethodFinder of_keeper;
  MethodFinder of_reference;
  jfieldID keeper;
  jmethodID retain = of_keeper("retain", "()Ljava/lang/ref/SoftReference;");
  jmethodID clear = of_reference("clear", "()V");
  jmethodID let_go = of_keeper("letGo", "(IZ)V");
  jmethodID place_table = of_keeper("placeTable", "()[J");
  jmethodID trace = of_keeper("trace", "(IJJ)[J");
  jmethodID find = of_keeper("find", "(Ljava/lang/Object;)J");
  jmethodID overlaps = of_keeper("overlaps", "(Ldev/offload/internal/heap/Keeper;)Z");
  jmethodID add_guest = of_keeper("addGuest", "(Ldev/offload/internal/heap/Keeper;)I");
};

/// The first use is on a thread that runs a native method, and so can find the classes.
const KeeperMethods& keeper_methods() {
  static const KeeperMethods found(current_env());
  return found;
}

LocalRef<jobject> keeper_of(JNIEnv* env, jobject survey) {
  return {env, env->GetObjectField(survey, keeper_methods().keeper)};
}

jobject survey_of(HeapSurvey& survey) { return static_cast<JavaSurvey&>(survey).object(); }

class WeakSurvey final : public LastingSurvey {
 public:
  WeakSurvey(JNIEnv* env, jobject survey)
      : survey_(unless_out_of_room(env, env->NewWeakGlobalRef(survey))) {}

  void retain(JNIEnv* env, jobject keeper) {
    const LocalRef<jobject> hold(
        env, unless_out_of_room(env, env->CallObjectMethod(keeper, keeper_methods().retain)));
    if (hold == nullptr) throw std::bad_alloc();
    hold_ = unless_out_of_room(env, env->NewWeakGlobalRef(hold));
  }

  // It must not hold the survey itself, which a collector that is out of room may need just then.
  // NOLINTNEXTLINE(bugprone-exception-escape): the methods were found when it was retained.
  ~WeakSurvey() override {
    JNIEnv* env = current_env();
    const ExceptionSetAside pending(env);
    if (const LocalRef<jobject> hold(env, env->NewLocalRef(hold_)); hold != nullptr) {
      env->CallVoidMethod(hold, keeper_methods().clear);
      drop_exception(env);
    }
    if (hold_ != nullptr) env->DeleteWeakGlobalRef(hold_);
    env->DeleteWeakGlobalRef(survey_);
  }

  std::unique_ptr<HeapSurvey> open() override {
    return std::make_unique<JavaSurvey>(current_env(), current_env()->NewLocalRef(survey_));
  }

 private:
  jweak survey_;
  jweak hold_ = nullptr;
};

class Parts final : public HeapBytes {
 public:
  Parts(JNIEnv* env, jobject survey) : survey_(env, env->NewLocalRef(survey)) {
    if (!survey_.has_stack_to_spare()) throw std::bad_alloc();
  }

  void read_array(std::size_t part, std::size_t offset, std::span<std::byte> to,
                  CopyStyle style) noexcept override {
    if (const std::optional<Failure> found = survey_.fill(part, offset, to, style))
      failure_ = found;
  }
  void write(std::size_t part, std::span<const Run> runs, CopyStyle /*style*/) noexcept override {
    survey_.scatter(part, runs);
  }
  [[nodiscard]] std::optional<Failure> failure() const override { return failure_; }

 private:
  JavaSurvey survey_;
  std::atomic<std::optional<Failure>> failure_{std::nullopt};
};

}  // namespace

std::size_t JavaSurvey::add_guest(HeapSurvey& kept) {
  JNIEnv* env = current_env();
  return static_cast<std::size_t>(unless_out_of_room(
      env, env->CallIntMethod(keeper_of(env, survey_), keeper_methods().add_guest,
                              keeper_of(env, survey_of(kept)).get())));
}

std::optional<DevicePointer> JavaSurvey::find(Handle object) {
  JNIEnv* env = current_env();
  const jlong address = unless_out_of_room(
      env,
      env->CallLongMethod(keeper_of(env, survey_), keeper_methods().find, jvm::object_of(object)));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Java gives numbers.
  return address < 0 ? std::nullopt : std::optional(reinterpret_cast<DevicePointer>(address));
}

bool JavaSurvey::overlaps(HeapSurvey& other) {
  JNIEnv* env = current_env();
  return unless_out_of_room(
             env, env->CallBooleanMethod(keeper_of(env, survey_), keeper_methods().overlaps,
                                         keeper_of(env, survey_of(other)).get())) == JNI_TRUE;
}

std::unique_ptr<LastingSurvey> JavaSurvey::outlast_call() {
  JNIEnv* env = current_env();
  auto lasting = std::make_unique<WeakSurvey>(env, survey_);
  lasting->retain(env, keeper_of(env, survey_));
  return lasting;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the methods were found when it was retained.
bool JavaSurvey::let_go(std::size_t part, bool is_watched) noexcept {
  JNIEnv* env = current_env();
  const LocalRef<jobject> keeper = keeper_of(env, survey_);
  env->CallVoidMethod(keeper, keeper_methods().let_go, static_cast<jint>(part),
                      as_jboolean(is_watched));
  return !drop_exception(env);
}

HeapSurvey::TablePlace JavaSurvey::place_table() {
  const std::vector<jlong> place =
      numbers_from(keeper_of(env_, survey_), keeper_methods().place_table);
  const auto at = [&](std::size_t nth) { return static_cast<std::uintptr_t>(place[nth]); };
  return {at(0), {at(1), at(2)}, at(3) != 0};
}

bool JavaSurvey::trace(std::size_t part, std::size_t offset, std::size_t bytes, Trace& found) {
  JNIEnv* env = current_env();
  const LocalRef<jlongArray> runs(
      env, unless_out_of_room(
               env, env->CallObjectMethod(keeper_of(env, survey_), keeper_methods().trace,
                                          static_cast<jint>(part), static_cast<jlong>(offset),
                                          static_cast<jlong>(bytes))));
  if (runs == nullptr) return false;
  std::vector<jlong> ends(static_cast<std::size_t>(env->GetArrayLength(runs)));
  env->GetLongArrayRegion(runs, 0, static_cast<jsize>(ends.size()), ends.data());
  for (std::size_t at = 0; at < ends.size(); at += 2) {
    const auto first = static_cast<std::size_t>(ends[at]);
    const auto last = static_cast<std::size_t>(ends[at + 1]);
    if (ends[at] < 0) {
      found.moved.push_back({~first, last});
    } else {
      found.pages.push_back({first * os::kPageBytes, (last + 1) * os::kPageBytes});
    }
  }
  return !drop_exception(env);
}

std::unique_ptr<HeapBytes> JavaSurvey::bytes() {
  return std::make_unique<Parts>(current_env(), survey_);
}

}  // namespace offload::jvm
