# offload_embed_headers(TARGET FUNCTION FILE...) adds to the target a source that defines
# `std::span<const KernelHeader> FUNCTION()` with the files' text. The build runs this file as a
# script to write that source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(offload_embed_headers target function)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded.cpp)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} "-DHEADERS=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  endfunction()
  return()
endif()

set(entries "")
foreach(header IN LISTS HEADERS)
  cmake_path(GET header FILENAME name)
  file(READ ${header} text)
  string(APPEND entries "      {\"${name}\", R\"embedded_text(${text})embedded_text\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/kernel_compiler.hpp\"

namespace offload {

std::span<const KernelHeader> ${FUNCTION}() {
  static const std::initializer_list<KernelHeader> headers{
${entries}  };
  return headers;
}

}  // namespace offload
")
