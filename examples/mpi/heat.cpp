// Heat on a torus, with a strip of rows for each MPI process. After each step,
// neighbours exchange their edge rows.
//
// usage: mpirun -n 3 kdsl-heat heat.kdsl [DEVICE]

#include <kdsl/kdsl.h>

#include <cmath>
#include <iostream>
#include <mpi.h>
#include <numbers>

constexpr int rows = 16, columns = 100, steps = 50;

/// The rows go through pinned memory, which works with any build of MPI. One
/// that knows GPUs can take kdsl::nativePointer(row) instead.
static void shift(const kdsl::Array<double> &edge, int to,
                  const kdsl::Array<double> &halo, int from,
                  const kdsl::Pinned<double> &buffer) {
  edge.read(buffer);
  MPI_Sendrecv_replace(buffer.data(), columns, MPI_DOUBLE, to, 0, from, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  halo.write(buffer);
}

/// The largest error in this process's strip.
static double simulate(const kdsl::Kernel &diffuse, const kdsl::Device &device,
                       int rank, int size) {
  // One Fourier mode, which each step shrinks by a known factor.
  double down = 2 * std::numbers::pi / (rows * size),
         across = 2 * std::numbers::pi / columns;
  std::vector<double> start;
  for (int row = rank * rows - 1; row <= (rank + 1) * rows; ++row)
    for (int column = 0; column < columns; ++column)
      start.push_back(std::sin(row * down + column * across));

  auto old = device.upload(start).reshape({rows + 2, columns});
  auto next = device.empty<double>(old.shape());
  auto buffer = device.pinned<double>(columns);
  int above = (rank + size - 1) % size, below = (rank + 1) % size;
  for (int step = 0; step < steps; ++step) {
    diffuse[{{(columns + 63) / 64, rows}, 64}](old, next);
    shift(next.select(0, 1), above, next.select(0, -1), below, buffer);
    shift(next.select(0, -2), below, next.select(0, 0), above, buffer);
    std::swap(old, next);
  }

  double factor = std::pow((std::cos(down) + std::cos(across)) / 2, steps),
         error = 0;
  std::vector<double> end = old.download();
  for (size_t i = 0; i < end.size(); ++i)
    error = std::max(error, std::abs(end[i] - factor * start[i]));
  return error;
}

int main(int argc, char **argv) try {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  auto module = kdsl::Module::fromFile(argc > 1 ? argv[1] : "heat.kdsl");
  double error =
      simulate(module.kernel(), kdsl::Device::open(argc > 2 ? argv[2] : "auto"),
               rank, size);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0)
    std::cout << size << " processes, largest error " << error << '\n';
  MPI_Finalize();
  return error < 1e-12 ? 0 : 1;
} catch (const kdsl::Error &error) {
  std::cerr << error.what() << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
}
