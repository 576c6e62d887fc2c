# Unlike the other tests, the references do much of the work themselves.
function(kdsl_optimize_test_target name)
  target_compile_options(${name} PRIVATE -O2 -ffp-contract=off)
  set_property(TARGET ${name} PROPERTY DISABLE_PRECOMPILE_HEADERS ON)
endfunction()

add_library(kdsl-random-support OBJECT Arithmetic.cpp Sweep.cpp)
kdsl_configure_test_target(kdsl-random-support)
kdsl_optimize_test_target(kdsl-random-support)

kdsl_add_test_program(kdsl-dense
  Dense/Dice.cpp
  Dense/Evaluate.cpp
  Dense/Generator.cpp
  Dense/Idioms.cpp
  Dense/Kernel.cpp
  Dense/Main.cpp
  Dense/Shrink.cpp
  Dense/Term.cpp)
kdsl_optimize_test_target(kdsl-dense)
target_link_libraries(kdsl-dense PRIVATE kdsl-random-support)

kdsl_add_test_program(kdsl-random
  Build.cpp
  Evaluator.cpp
  Expressions.cpp
  Generator.cpp
  Main.cpp
  Memory.cpp
  Program.cpp
  Spellings.cpp
  Statements.cpp)
target_link_libraries(kdsl-random PRIVATE kdsl-random-support)

kdsl_add_test_program(kdsl-random-matrices Matrices/Main.cpp Matrices/Program.cpp)
target_link_libraries(kdsl-random-matrices PRIVATE kdsl-random-support)
foreach(device cpu cpu:check cuda hip emu:gfx90a emu:gfx942 emu:gfx950 emu:gfx1030
               emu:gfx1100 emu:gfx1201)
  string(REPLACE ":" "-" name matrices-${device})
  add_test(NAME ${name} COMMAND kdsl-random-matrices --device ${device})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(device emu:gfx942 emu:gfx1100 cpu cuda hip)
  string(REPLACE ":" "-" name random-${device})
  add_test(NAME ${name} COMMAND kdsl-random --device ${device})
  string(REPLACE random dense other ${name})
  add_test(NAME ${other} COMMAND kdsl-dense --device ${device})
  set_tests_properties(${name} ${other} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
foreach(chip ${KDSL_MAIN_CHIPS} ${KDSL_OTHER_CHIPS})
  add_test(NAME random-emu-${chip} COMMAND kdsl-random --device emu:${chip})
  add_test(NAME dense-emu-${chip} COMMAND kdsl-dense --device emu:${chip})
endforeach()
# These launches are too small for private versions, unless told.
set_tests_properties(random-emu-gfx942 random-cuda random-hip matrices-emu-gfx950
                     matrices-emu-gfx1201 PROPERTIES ENVIRONMENT KDSL_SPECIALIZE=always)
