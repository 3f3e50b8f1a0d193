# Bytecode to CUDA C++. It knows neither JNI nor CUDA's runtime.
add_library(offload_compiler STATIC
  block_translator.cpp
  bytecode.cpp
  compilation.cpp
  constant_pool.cpp
  control_flow.cpp
  function_writer.cpp
  index_analysis.cpp
  intrinsics.cpp
  lanes.cpp
  layout.cpp
  linker.cpp
  loop_shape.cpp
  object_graph.cpp
  pipeline_writer.cpp
  polynomial.cpp
  reach.cpp
  source_text.cpp
  source_writer.cpp
  translate_arithmetic.cpp
  translate_calls.cpp
  translate_objects.cpp
  translator.cpp
  types.cpp
  user_methods.cpp)
target_include_directories(offload_compiler PUBLIC .. ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(offload_compiler PUBLIC fmt::fmt-header-only)
