kdsl_add_component(plan PCH std SOURCES
  Access.cpp
  Bindings.cpp
  Call.cpp
  Operand.cpp
  Operation.cpp
  Overlap.cpp
  Plan.cpp
  PlanBuilder.cpp
  Planning.cpp
  Replays.cpp
  RunOrder.cpp
  Runs.cpp
  SharedModule.cpp
  Symbol.cpp
  Transform.cpp
  TunePlan.cpp
  Tuning.cpp)
