add_executable(kdsl-tour tour.cpp)
target_link_libraries(kdsl-tour PRIVATE kdsl)

foreach(device auto emu:gfx942)
  add_test(NAME tour-${device}
           COMMAND kdsl-tour ${CMAKE_CURRENT_SOURCE_DIR} ${device})
endforeach()

add_subdirectory(project)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(kdsl-heat mpi/heat.cpp)
  target_link_libraries(kdsl-heat PRIVATE kdsl MPI::MPI_CXX)
  foreach(device cpu emu:gfx942)
    add_test(NAME mpi-${device} COMMAND ${MPIEXEC_EXECUTABLE} -n 3
             $<TARGET_FILE:kdsl-heat> ${CMAKE_CURRENT_SOURCE_DIR}/mpi/heat.kdsl ${device})
    # Open MPI, with shared memory alone, on any number of cores, and as any user.
    set_tests_properties(mpi-${device} PROPERTIES ENVIRONMENT
      "OMPI_MCA_btl=self,vader;OMPI_MCA_pml=ob1;OMPI_MCA_plm=isolated;OMPI_MCA_rmaps_base_oversubscribe=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
  endforeach()
endif()
