// The part of `numba.cuda` that cannot be written in the language. The rest is
// in `kernels-dsl/numba/`.

#include "Define.h"

namespace kdsl::frontend {

static constexpr unsigned warpSize = 32;

static const Value &find(const Module &operations, StringRef module,
                         StringRef name) {
  return operations.members.at(module).as<Module>()->members.at(name);
}

/// `threadIdx` and its kin.
static void defineDim3(Module &cuda, StringRef name, const Value &query) {
  Module &dim3 = defineModule(cuda, name);
  for (auto [axis, letter] :
       llvm::enumerate(ArrayRef<StringRef>{"x", "y", "z"}))
    define(dim3, letter, "", [query, axis](Context &context, Arguments) {
      Argument dimension{Number::int64(axis), context.here};
      return castValue(context, context.call(context, query, dimension),
                       ScalarKind::Int32);
    }).isProperty = true;
}

/// A `dtype` may be a name too, and a shared array of size 0 is the dynamic
/// one.
static void defineArrays(Module &cuda, const Module &operations,
                         StringRef space) {
  Value fixed = find(operations, space, "array"),
        dynamic = find(operations, "shared", "dynamic");
  define(defineModule(cuda, space), "array", "shape, dtype, alignment?",
         [=](Context &context, Arguments a) {
           Argument shape{a[0].value, a[0].range},
               dtype{a[1].value, a[1].range};
           if (const auto *name = dtype.value.as<String>();
               name && signatureNames().members.contains(name->text))
             dtype.value = signatureNames().members.at(name->text);
           if (space == "shared" && shape.value.equals(0))
             return context.call(context, dynamic, dtype);
           return context.call(context, fixed, {shape, dtype});
         });
}

void defineCuda(Module &cuda, const Module &operations) {
  cuda.library = "numba.intrinsics";
  defineModule(cuda, "cg").library = "numba.groups";
  defineModule(cuda, "fp16").library = "numba.fp16";
  defineModule(cuda, "libdevice").library = "numba.libdevice";
  defineModule(cuda, "random").library = "numba.xoroshiro";
  defineCudaJit(cuda);
  defineDim3(cuda, "threadIdx", operations.members.at("local_id"));
  defineDim3(cuda, "blockIdx", operations.members.at("group_id"));
  defineDim3(cuda, "blockDim", operations.members.at("local_size"));
  defineDim3(cuda, "gridDim", operations.members.at("num_groups"));
  defineArrays(cuda, operations, "shared");
  defineArrays(cuda, operations, "local");
  cuda.members["syncthreads"] = operations.members.at("barrier");

  define(defineModule(cuda, "const"), "array_like", "ndarray",
         [](Context &context, Arguments a) {
           expectCompileTime(context, a[0], "a constant array");
           return a[0].value;
         });

  // Every warp function reads one of these two.
  define(cuda, "warpsize", "", [](Context &context, Arguments) {
    if (context.kernelBuilder)
      requireWaveSize(context, warpSize, "a warp");
    return Number::ofInteger(warpSize, ScalarKind::Int32);
  }).isProperty = true;
  define(
      cuda, "laneid", "",
      [lane = operations.members.at("lane_id")](Context &context, Arguments) {
        requireWaveSize(context, warpSize, "a warp");
        return castValue(context, context.call(context, lane, {}),
                         ScalarKind::Int32);
      })
      .isProperty = true;

  Module &atomic = defineModule(cuda, "atomic");
  atomic.library = "numba.atomics";
  for (StringRef name : {"add", "sub", "and_", "or_", "xor", "cas"})
    atomic.members[name] = find(operations, "atomic", name);
  atomic.members["exch"] = find(operations, "atomic", "exchange");
  atomic.members["nanmax"] = find(operations, "atomic", "max");
  atomic.members["nanmin"] = find(operations, "atomic", "min");
}

} // namespace kdsl::frontend
