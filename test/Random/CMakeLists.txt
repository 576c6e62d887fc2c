kdsl_add_test_program(kdsl-random
  Arithmetic.cpp
  Build.cpp
  Evaluator.cpp
  Expressions.cpp
  Generator.cpp
  Main.cpp
  Memory.cpp
  Program.cpp
  Statements.cpp)

foreach(device emu:gfx942 emu:gfx1100 cpu cuda hip)
  string(REPLACE ":" "-" name random-${device})
  add_test(NAME ${name} COMMAND kdsl-random --device ${device})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
foreach(chip ${KDSL_MAIN_CHIPS} ${KDSL_OTHER_CHIPS})
  add_test(NAME random-emu-${chip} COMMAND kdsl-random --device emu:${chip})
endforeach()
# These launches are too small for private versions, unless told.
set_tests_properties(random-emu-gfx942 random-cuda random-hip PROPERTIES
                     ENVIRONMENT KDSL_SPECIALIZE=always)
