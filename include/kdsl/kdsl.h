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
#include "kdsl/Algorithms/Clicks.h"
#include "kdsl/Algorithms/Fft.h"
#include "kdsl/Algorithms/Histogram.h"
#include "kdsl/Algorithms/Kde.h"
#include "kdsl/Algorithms/Matmul.h"
#include "kdsl/Algorithms/PlanBuilder.h"
#include "kdsl/Algorithms/Probes.h"
#include "kdsl/Algorithms/Ragged.h"
#include "kdsl/Algorithms/Reduce.h"
#include "kdsl/Algorithms/Scan.h"
#include "kdsl/Algorithms/Sort.h"
#include "kdsl/Algorithms/Transpose.h"
#include "kdsl/Algorithms/TunePlan.h"
#include "kdsl/JIT/DiskCache.h"
#include "kdsl/JIT/Module.h"
#include "kdsl/Runtime/Device.h"
#include "kdsl/Runtime/Files.h"
#include "kdsl/Runtime/Format.h"
#include "kdsl/Runtime/Interop.h"
#include "kdsl/Runtime/Npy.h"
#include "kdsl/Runtime/PrecompiledKernel.h"

#endif // KDSL_KDSL_H
