# The Python package. It is whole in build/python, and the install component
# "python" is what a wheel holds.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3 CONFIG REQUIRED)

# With nanobind's own library in a package of its own, one binary serves every
# version of Python.
nanobind_add_module(kdsl-python NB_SUPPRESS_WARNINGS NOMINSIZE
  BACKEND_MODULE nanobind_backend STABLE_ABI_VERSION 3.11
  binding/Arrays.cpp
  binding/Constants.cpp
  binding/DLPack.cpp
  binding/Devices.cpp
  binding/Errors.cpp
  binding/Kernels.cpp
  binding/Library.cpp
  binding/Module.cpp
  binding/Plans.cpp
  binding/Selections.cpp
  binding/Statistics.cpp
  binding/Tuner.cpp
  binding/Values.cpp)
set(package ${CMAKE_CURRENT_BINARY_DIR}/kdsl)
set_target_properties(kdsl-python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/lib BUILD_WITH_INSTALL_RPATH ON)
target_link_libraries(kdsl-python PRIVATE kdsl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kdsl
     kdsl/*.py kdsl/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kdsl/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)

add_custom_command(OUTPUT ${package}/_core.pyi
  COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen -q -P -i ${package} -m _core
          -o ${package}/_core.pyi
  DEPENDS kdsl-python COMMENT "Writing the type stubs of the binding")
add_custom_target(kdsl-package ALL DEPENDS ${package}/_core.pyi kdsl-tool)

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS kdsl-python LIBRARY DESTINATION kdsl ${component})
install(FILES ${package}/_core.pyi DESTINATION kdsl ${component})
install(DIRECTORY kdsl DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)
install(TARGETS kdsl kdsl-runtime kdsl-tool
        LIBRARY DESTINATION kdsl/lib ${component} RUNTIME DESTINATION kdsl/bin ${component})
kdsl_install_third_party(kdsl/lib kdsl/third-party ${component})
