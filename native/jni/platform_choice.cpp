#include "jni/platform_choice.hpp"

namespace offload::jni {

std::unique_ptr<Platform> make_platform() { return cuda_platform(); }

}  // namespace offload::jni
#include <jni.h>
#include <map>
#include <string>
#include "transfer/tune.hpp"
extern "C" JNIEXPORT void Java_Tune_set(JNIEnv* env, jclass, jstring k, jlong v) {
  using namespace offload;
  std::map<std::string,size_t*> m;
#define F(f) m[#f]=&tune.f;
  F(strands)F(prefetch)F(piece_max)F(piece_min)F(piece_div)F(up_min)F(down_max)F(down_min)F(down_div)F(ring)F(stream_up)F(stream_down)F(per_helper)F(helpers)F(caller_copies)F(regions)
  std::string key=env->GetStringUTFChars(k,nullptr);
  if(key=="reset") tune={}; else *m.at(key)=size_t(v);
}
