# find_package(kdsl) gives the targets kdsl::kdsl, kdsl::runtime and kdsl::tool,
# and the function kdsl_add_kernels.

include(${CMAKE_CURRENT_LIST_DIR}/kdslTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
