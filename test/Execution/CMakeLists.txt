# The `main` and the helpers of a suite that runs on any device.
add_library(kdsl-device-harness OBJECT Harness.cpp Main.cpp Numbers.cpp)
kdsl_configure_test_target(kdsl-device-harness)
set_property(SOURCE Main.cpp PROPERTY
             COMPILE_DEFINITIONS KDSL_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

kdsl_add_test_program(kdsl-execution-tests
  Arrays.cpp
  Assembly.cpp
  Atomics.cpp
  Bounds.cpp
  CompileTime.cpp
  ConstantTables.cpp
  ControlFlow.cpp
  DynamicShared.cpp
  Examples.cpp
  GridBarriers.cpp
  Groups.cpp
  Launches.cpp
  Locks.cpp
  LongKernels.cpp
  Matrices.cpp
  Numbers/Arithmetic.cpp
  Numbers/AsInPython.cpp
  Numbers/Float8.cpp
  Numbers/Math.cpp
  Numbers/MoreMath.cpp
  Numbers/Promotion.cpp
  Numbers/Tables.cpp
  Output.cpp
  Pipelines.cpp
  Programs.cpp
  RandomNumbers.cpp
  Records.cpp
  Specialization.cpp
  Vectors.cpp
  Views.cpp
  Waves/WaveDivergence.cpp
  Waves/WavePatterns.cpp
  Waves/Waves.cpp)
target_link_libraries(kdsl-execution-tests PRIVATE kdsl-device-harness)
kdsl_add_device_tests(execution kdsl-execution-tests
                      ActiveLanes.* Atomics.* Casts.* DynamicShared.* GridBarriers.* Groups.* Locks.* Matrices.* Ordering.* Wave*)
add_test(NAME execution-check
         COMMAND kdsl-execution-tests --device cpu:check --gtest_brief=1
                 --gtest_filter=ConstantTables.*:Deadlocks.*:DynamicShared.*:Fields.*:GridBarriers.*:Launches.*:Locks.*:Matrices.*:Pipelines.*:Programs.*:Rows.*:Slices.*:Views.*)
