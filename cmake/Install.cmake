# The installed tree, and its packages. No file in it names the prefix.

install(TARGETS kdsl-runtime EXPORT kdsl LIBRARY DESTINATION lib COMPONENT runtime)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME compiler)
install(TARGETS kdsl kdsl-tool EXPORT kdsl
        LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kdsl.ld
        DESTINATION lib RENAME libkdsl.so)

include(Layers)
foreach(layer IN LISTS KDSL_PUBLIC_LAYERS)
  install(DIRECTORY include/kdsl/${layer}/ DESTINATION include/kdsl/${layer}
          FILES_MATCHING PATTERN *.h PATTERN Internal EXCLUDE)
endforeach()
foreach(folder include/kdsl include/kdsl/Runtime)
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.h)
  install(FILES ${headers} DESTINATION ${folder})
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(kdslConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT kdsl NAMESPACE kdsl:: FILE kdslTargets.cmake DESTINATION lib/cmake/kdsl)
install(FILES cmake/kdslConfig.cmake cmake/AddKernels.cmake
              ${PROJECT_BINARY_DIR}/kdslConfigVersion.cmake
        DESTINATION lib/cmake/kdsl)

set(docs share/doc/kdsl)
install(FILES README.md DESTINATION ${docs})
install(DIRECTORY docs examples kernels-dsl DESTINATION ${docs}
        REGEX /examples/CMakeLists.txt$ EXCLUDE)

# AMD's math functions may be passed on, so that no ROCm is needed to compile.
find_file(KDSL_OCML ocml.bc PATH_SUFFIXES amdgcn/bitcode
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm)

# The terms of what is linked in or passed on, as the distribution gives them.
set(KDSL_NOTICES
    /usr/share/doc/llvm-${KDSL_LLVM_VERSION}-dev/copyright=LLVM.txt
    /usr/share/common-licenses/Apache-2.0=Apache-2.0.txt
    /usr/share/doc/libcli11-dev/copyright=CLI11.txt
    /usr/share/doc/libzstd-dev/copyright=zstd.txt
    /usr/share/doc/rocm-device-libs/copyright=ROCm-Device-Libs.txt
    CACHE STRING "The licences to install, each as FILE=NAME")

# Further arguments go to `install`.
function(kdsl_install_third_party libraries notices)
  if(KDSL_OCML)
    install(FILES ${KDSL_OCML} DESTINATION ${libraries}/kdsl RENAME ocml.bc ${ARGN})
  endif()
  foreach(notice IN LISTS KDSL_NOTICES)
    string(REGEX MATCH "(.*)=(.*)" notice ${notice})
    file(REAL_PATH ${CMAKE_MATCH_1} file)
    install(FILES ${file} DESTINATION ${notices} RENAME ${CMAKE_MATCH_2} ${ARGN})
  endforeach()
endfunction()
kdsl_install_third_party(lib ${docs}/third-party)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME kdsl-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR kdsl)
set(CPACK_PACKAGE_CONTACT "The kdsl project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler and runtime for a Python-like GPU kernel language")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compiles kernels for AMD and NVIDIA GPUs and the CPU, inside a C++ program\nor ahead of time. It needs no LLVM.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
