/* The total variation distance, ½ Σ |p − q|: the share of a document that would
 * have to change topic. That makes a threshold on it easy to choose. The loop takes
 * four topics at a time with SIMD. */
#include <wasm_simd128.h>

#include "postil.h"

POSTIL_PLUGIN(POSTIL_JSON(
  "kind": "distance", "name": "total-variation", "version": "1.0", "licence": "Apache-2.0",
  "summary": "the share of a document that would have to change topic"))

static float total_variation(const float *p, const float *q, uint32_t width) {
  v128_t sums = wasm_f32x4_splat(0);
  uint32_t k = 0;
  for (; k + 4 <= width; k += 4)
    sums = wasm_f32x4_add(sums, wasm_f32x4_abs(wasm_f32x4_sub(wasm_v128_load(p + k), wasm_v128_load(q + k))));
  float sum = wasm_f32x4_extract_lane(sums, 0) + wasm_f32x4_extract_lane(sums, 1) +
              wasm_f32x4_extract_lane(sums, 2) + wasm_f32x4_extract_lane(sums, 3);
  for (; k < width; k++) sum += __builtin_fabsf(p[k] - q[k]);
  return sum / 2;
}

const char *postil_distances(postil_distances_call *call) {
  uint32_t width = call->a.width;
  float *out = call->out.values;
  for (uint32_t i = 0; i < call->a.rows; i++)
    for (uint32_t j = 0; j < call->b.rows; j++)
      *out++ = total_variation(call->a.values + i * width, call->b.values + j * width, width);
  return NULL;
}
