# kdsl_add_kernels(<target>
#                  SOURCES <file.kdsl>...
#                  TARGETS <gfx942|sm_90|cpu|...>...
#                  [SIGNATURES "[<file>.]<kernel>(<types>)"...]
#                  [NAMESPACE <name>]
#                  [DEFINITIONS <NAME=VALUE>...]
#                  [INCLUDE_DIRECTORIES <folder>...]
#                  [OPTIONS <option of 'kdsl embed'>...])
#
# Compiles the kernels into <target>, which becomes a static library if it does
# not exist, and lets it include "<file>.kdsl.h". See docs/ahead-of-time.md.

# The function keeps these policies, whatever the caller's are.
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(kdsl_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAMESPACE
    "SOURCES;TARGETS;SIGNATURES;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  set(call "kdsl_add_kernels(${target})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unexpected '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT DEFINED arg_SOURCES OR NOT DEFINED arg_TARGETS)
    message(FATAL_ERROR "${call} needs SOURCES and TARGETS")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} STATIC)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()

  list(JOIN arg_TARGETS , targets)
  set(options --target ${targets} ${arg_OPTIONS})
  if(DEFINED arg_NAMESPACE)
    list(APPEND options --namespace ${arg_NAMESPACE})
  endif()
  foreach(definition IN LISTS arg_DEFINITIONS)
    list(APPEND options -D ${definition})
  endforeach()
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH directory NORMALIZE)
    list(APPEND options -I ${directory})
  endforeach()

  get_target_property(folder ${target} BINARY_DIR)
  string(APPEND folder /${target}_kdsl)
  file(MAKE_DIRECTORY ${folder})
  list(LENGTH arg_SOURCES count)
  set(unclaimed ${arg_SIGNATURES})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output ${folder}/${stem}.kdsl)
    string(MD5 step ${output})
    set(step ${target}_kdsl_${step})
    if(TARGET ${step})
      message(FATAL_ERROR "${call}: two sources would both give ${stem}.kdsl.h")
    endif()

    set(signatures "")
    foreach(signature IN LISTS arg_SIGNATURES)
      string(REGEX MATCH "^([^(]*)\\.([^(.]*\\(.*)" qualified "${signature}")
      if(qualified AND CMAKE_MATCH_1 STREQUAL stem)
        list(APPEND signatures --sig "${CMAKE_MATCH_2}")
      elseif(NOT qualified AND count EQUAL 1)
        list(APPEND signatures --sig "${signature}")
      else()
        continue()
      endif()
      list(REMOVE_ITEM unclaimed "${signature}")
    endforeach()

    add_custom_command(OUTPUT ${output}.cpp BYPRODUCTS ${output}.h
      COMMAND kdsl::tool embed ${source} ${options} ${signatures}
              --unit ${target}_${stem} -o ${output} --depfile ${output}.d
      DEPENDS ${source} kdsl::tool kdsl::kdsl DEPFILE ${output}.d
      COMMENT "Compiling the kernels of ${stem}.kdsl" VERBATIM)
    # A step of its own, since <target> may belong to another directory.
    add_custom_target(${step} DEPENDS ${output}.cpp)
    add_dependencies(${target} ${step})
    target_sources(${target} PRIVATE ${output}.cpp)
    set_source_files_properties(${output}.cpp TARGET_DIRECTORY ${target}
      PROPERTIES GENERATED ON SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
  if(unclaimed)
    message(FATAL_ERROR "${call}: these SIGNATURES must start with the name of "
            "one of the SOURCES, as in \"${stem}.kernel(...)\": ${unclaimed}")
  endif()

  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  # target_link_libraries would force its keyword form on the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kdsl::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kdsl::runtime)
endfunction()

cmake_policy(POP)
