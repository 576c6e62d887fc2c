#include "Program.h"

using namespace fuzz;

static std::string print(const Block &block, const std::string &indent) {
  std::string text;
  for (const Statement &statement : block) {
    text += indent + statement.text + "\n";
    text += print(statement.body, indent + "    ");
    if (statement.orElse.size() == 1 &&
        statement.orElse[0].kind == Statement::If)
      text +=
          indent + "el" + print(statement.orElse, indent).substr(indent.size());
    else if (!statement.orElse.empty())
      text += indent + "else:\n" + print(statement.orElse, indent + "    ");
  }
  return text;
}

static std::string print(const Function &function, std::string parameters) {
  for (const Expr &parameter : function.parameters)
    parameters += (parameters.empty() ? "" : ", ") + parameter.text;
  return "\n\n" + function.decorator + "\ndef " + function.name + "(" +
         parameters + "):\n" + print(function.body, "    ");
}

std::string Program::source() const {
  std::string text =
      "import math\nfrom typing import NamedTuple\nimport numpy as np\nimport "
      "kdsl\nfrom numba import hsa\n"
      "from kdsl import int8, int16, int32, int64, float32\n"
      "from kdsl import uint8, uint16, uint32, uint64, float64\n" +
      definitions;
  for (const Function &function : functions)
    text += print(function, "");
  std::string names;
  for (const Array &array : arrays)
    if (array.space == Array::Global)
      names += (names.empty() ? "" : ", ") + array.name;
  return text + print(kernel, names);
}
