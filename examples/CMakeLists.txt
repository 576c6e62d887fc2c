add_executable(kdsl-tour tour.cpp)
target_link_libraries(kdsl-tour PRIVATE kdsl)

foreach(device auto emu:gfx942)
  add_test(NAME tour-${device}
           COMMAND kdsl-tour ${CMAKE_CURRENT_SOURCE_DIR} ${device})
endforeach()

add_subdirectory(project)
