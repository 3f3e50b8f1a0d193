# Follows a thread from one parallel terminal to the next. It does not know JNI.
add_library(offload_lookahead STATIC
  arithmetic.cpp
  builtins.cpp
  code.cpp
  code_cache.cpp
  interpreter.cpp
  interpreter_calls.cpp
  path_heap.cpp
  value.cpp)
get_target_property(sources offload_lookahead SOURCES)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP UnifiedSource_lookahead)
target_include_directories(offload_lookahead PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(offload_lookahead PUBLIC offload_compiler)
# Java rounds after each operation.
target_compile_options(offload_lookahead PRIVATE -ffp-contract=off)
