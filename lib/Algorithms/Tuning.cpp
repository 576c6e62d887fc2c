// Answers a planner's questions about its tuning parameters.

#include "TuningState.h"
#include "kdsl/Algorithms/PlanBuilder.h"

#include <bit>

using namespace kdsl;

static int64_t sizeClassOf(int64_t size) {
  int bits = std::bit_width(uint64_t(std::max<int64_t>(size, 1))) - 1;
  return int64_t(1) << (bits & ~1);
}

TuningSubject::TuningSubject(std::string name, std::string types, int64_t size)
    : name(std::move(name)), types(std::move(types)),
      sizeClass(sizeClassOf(size)) {}

int64_t Tuning::choose(std::string name, int64_t preferred,
                       std::vector<int64_t> candidates) const {
  candidates.push_back(preferred);
  std::ranges::sort(candidates);
  candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  TuningParameter parameter = {subject, std::move(name), preferred,
                               std::move(candidates), preferred};

  auto chosen = state->choices.find(parameter.fullName());
  if (chosen != state->choices.end())
    parameter.value = chosen->second;

  if (std::ranges::none_of(state->asked, [&](const TuningParameter &other) {
        return other.subject == subject && other.name == parameter.name;
      }))
    state->asked.push_back(parameter);
  return parameter.value;
}

Tuning PlanBuilder::tuning(std::string name, const Type &element,
                           int64_t size) const {
  return {tuningState, {std::move(name), element.str(), size}};
}

const std::vector<TuningParameter> &PlanBuilder::tuningParameters() const {
  return tuningState->asked;
}

void PlanBuilder::ignoreStoredTuning() { tuningState->usesStored = false; }
