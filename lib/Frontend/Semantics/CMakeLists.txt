kdsl_add_component(semantics PCH mlir SOURCES
  Arithmetic.cpp
  Arrays.cpp
  Coercion.cpp
  Comparisons.cpp
  Containers.cpp
  Context.cpp
  Floats.cpp
  Integers.cpp
  KernelBuilder.cpp
  MathFunctions.cpp
  Meeting.cpp
  Merge.cpp
  Number.cpp
  Operators.cpp
  Powers.cpp
  Promotion.cpp
  Value.cpp)
