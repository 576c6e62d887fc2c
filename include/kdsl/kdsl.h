// The whole public API of kdsl.
//
//   auto device = kdsl::Device::open("auto");
//   auto module = kdsl::Module::fromFile("saxpy.kdsl");
//   auto x = device.upload(hostX), y = device.upload(hostY);
//   module.kernel("saxpy")[{groups, 256}](2.0f, x, y);
//   std::vector<float> result = y.download();
//
// Devices, buffers, arrays, streams, events, modules and kernels are handles:
// copies are cheap, mean the same thing, and keep alive whatever they need. Any
// thread may use them. Every failure is a kdsl::Error.

#ifndef KDSL_KDSL_H
#define KDSL_KDSL_H

#include "kdsl/AOT/Embed.h"
#include "kdsl/Algorithms/Fft/Clicks.h"
#include "kdsl/Algorithms/Fft/Fft.h"
#include "kdsl/Algorithms/Linalg/Attention.h"
#include "kdsl/Algorithms/Linalg/Matmul.h"
#include "kdsl/Algorithms/Linalg/Probes.h"
#include "kdsl/Algorithms/Linalg/Products.h"
#include "kdsl/Algorithms/Linalg/Ragged.h"
#include "kdsl/Algorithms/Primitives/Histogram.h"
#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Algorithms/Primitives/Scan.h"
#include "kdsl/Algorithms/Primitives/Segments.h"
#include "kdsl/Algorithms/Primitives/Select.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Algorithms/Sort/Search.h"
#include "kdsl/Algorithms/Sort/Sort.h"
#include "kdsl/Algorithms/Stats/Kde.h"
#include "kdsl/Algorithms/Stats/Normalize.h"
#include "kdsl/Algorithms/Stats/Random.h"
#include "kdsl/Frontend/Sources/HostObject.h"
#include "kdsl/JIT/DiskCache.h"
#include "kdsl/JIT/Module.h"
#include "kdsl/Plan/PlanBuilder.h"
#include "kdsl/Plan/TunePlan.h"
#include "kdsl/Runtime/ABI/Format.h"
#include "kdsl/Runtime/Bundle/PrecompiledKernel.h"
#include "kdsl/Runtime/Core/Device.h"
#include "kdsl/Runtime/Core/Interop.h"
#include "kdsl/Runtime/IO/ArrayText.h"
#include "kdsl/Runtime/IO/Npy.h"
#include "kdsl/Runtime/Support/Files.h"
#include "kdsl/Runtime/Support/Interruption.h"

#endif // KDSL_KDSL_H
