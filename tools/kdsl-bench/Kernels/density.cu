// The Gaussian kernel density at each point, with the samples in tiles. The
// benchmark defines VARIABLES.
constexpr int TILE = 128;

extern "C" __global__ void density(const float *__restrict__ samples,
                                   const float *__restrict__ points,
                                   const float *__restrict__ bandwidths,
                                   float *__restrict__ out, int sample_count,
                                   int point_count) {
  __shared__ float tile[TILE][VARIABLES];
  int item = threadIdx.x, i = blockIdx.x * TILE + item;
  float point[VARIABLES], scale[VARIABLES], norm = 1.0f / sample_count;
  for (int k = 0; k < VARIABLES; ++k) {
    scale[k] = 1 / bandwidths[k];
    point[k] = i < point_count ? points[i * VARIABLES + k] * scale[k] : 0;
    norm *= scale[k] * 0.3989422804f;
  }

  float total = 0;
  for (int start = 0; start < sample_count; start += TILE) {
    if (start + item < sample_count)
      for (int k = 0; k < VARIABLES; ++k)
        tile[item][k] = samples[(start + item) * VARIABLES + k] * scale[k];
    __syncthreads();
    int count = min(TILE, sample_count - start);
#pragma unroll 8
    for (int j = 0; j < count; ++j) {
      float squares = 0;
      for (int k = 0; k < VARIABLES; ++k) {
        float distance = point[k] - tile[j][k];
        squares += distance * distance;
      }
      total += expf(-0.5f * squares);
    }
    __syncthreads();
  }
  if (i < point_count)
    out[i] = total * norm;
}
