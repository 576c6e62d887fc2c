kdsl_add_component(evaluator PCH mlir SOURCES
  Branches.cpp
  Calls.cpp
  Classes.cpp
  Constants.cpp
  Counters.cpp
  Definitions.cpp
  Expressions.cpp
  HostObjects.cpp
  Kernel.cpp
  Liveness.cpp
  Locations.cpp
  Loops.cpp
  Places.cpp
  Program.cpp
  Scope.cpp
  Session.cpp
  Statements.cpp)
