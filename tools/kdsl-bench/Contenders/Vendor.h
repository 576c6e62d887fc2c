// NVIDIA's libraries and PyTorch, found at run time. Each function throws
// Error::Kind::NoDevice if its library is absent. Matrices are in C order.

#ifndef KDSL_TOOLS_BENCH_CONTENDERS_VENDOR_H
#define KDSL_TOOLS_BENCH_CONTENDERS_VENDOR_H

#include "Launch.h"
#include "Support/SharedLibrary.h"

namespace kdsl::bench {

/// Opens a library of the CUDA toolkit, such as "cublas" in version 13 or 12.
rt::SharedLibrary openCudaLibrary(const std::string &name, int newestVersion);

/// Throws unless `status`, which a function of `library` gave, is 0.
void checkStatus(int status, const char *library);

/// The peers take sizes as `int`, and this refuses one that does not fit.
int narrow(int64_t size);

/// Gives NVRTC's machine code for the device.
std::string compileCudaC(const Device &device, const std::string &source);

/// Nothing but cuLaunchKernel, for the kernel of a launch in CUDA C.
Work bareLaunch(const Launch &launch, const std::string &source);
/// A CUDA graph of `count` such launches in a row, captured from a stream.
Work bareGraph(const Launch &launch, const std::string &source, int count);

Work cubSum(const Array<float> &x, const Array<float> &total);
Work cubScan(const Array<int32_t> &x, const Array<int32_t> &sums);
Work cubSort(const Array<uint32_t> &keys, const Array<uint32_t> &sorted);

Work cublasTranspose(const Array<float> &x, const Array<float> &out);
Work cublasMatmul(const Array<float> &a, const Array<float> &b,
                  const Array<float> &c);
/// Of batches, whose matrices may be transposed views. It takes float32 for
/// tf32.
Work cublasOnCores(const AnyArray &a, const AnyArray &b, const AnyArray &c);
Work cublasGemv(const Array<float> &a, const Array<float> &x,
                const Array<float> &y);

/// Transforms each row of a complex64 matrix.
Work cufftRows(const AnyArray &x, const AnyArray &out);

/// As `cudaPeer`, for a method of `Peers` in torch_peers.py. Only the last two
/// that were prepared can run.
std::vector<Contest::Entry> torchPeer(std::string name, const Job &job,
                                      std::string work,
                                      std::vector<int64_t> arguments);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_CONTENDERS_VENDOR_H
