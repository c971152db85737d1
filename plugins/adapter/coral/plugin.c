/* Correlation alignment (CORAL): whitens the source's embeddings, and colours them with
 * the target's covariance. With each covariance regularised as C + ridge · I,
 *
 *   x' = (x − source mean) · Cs^(−1/2) · Ct^(1/2) + source mean.
 *
 * The mean stays, since Postil centres the target itself. The roots come from the
 * Newton-Schulz iteration, which needs only matrix products. */
#include "postil.h"

POSTIL_PLUGIN(POSTIL_JSON(
  "kind": "adapter", "name": "coral", "version": "1.0", "licence": "Apache-2.0",
  "summary": "gives the source's embeddings the covariance of the target's",
  "citation": "Sun, Feng and Saenko (2016), Return of Frustratingly Easy Domain Adaptation",
  "params": [{"name": "ridge", "type": "float", "default": 1, "min": 0.01, "max": 1000,
              "summary": "what is added to each variance; a greater one changes less"}]))

enum { TILE = 8, MAX_STEPS = 40 }; /* Matrices are padded to a multiple of TILE. */
static const float TOLERANCE = 1e-3f;
static float ridge;

const char *postil_configure(const postil_value *params) {
  ridge = params[0].number;
  return NULL;
}

typedef float lanes __attribute__((vector_size(16)));

static float *matrix(uint32_t rows, uint32_t width) { return postil_alloc(rows * width * sizeof(float)); }

/* Writes aᵀ · b, where both have `depth` rows of d values. A tile of 4 × 8 sums stays in registers. */
static void multiply(float *out, const float *a, const float *b, uint32_t depth, uint32_t d) {
  static postil_buffer buffer;
  lanes *panel = postil_reserve(&buffer, depth * TILE * sizeof(float));
  for (uint32_t j = 0; j < d; j += TILE) {
    for (uint32_t k = 0; k < depth; k++) __builtin_memcpy(panel + 2 * k, b + k * d + j, 2 * sizeof(lanes));
    for (uint32_t i = 0; i < d; i += 4) {
      lanes sums[4][2] = {0};
      for (uint32_t k = 0; k < depth; k++) {
        for (int row = 0; row < 4; row++) {
          sums[row][0] += a[k * d + i + row] * panel[2 * k];
          sums[row][1] += a[k * d + i + row] * panel[2 * k + 1];
        }
      }
      for (int row = 0; row < 4; row++) __builtin_memcpy(out + (i + row) * d + j, sums[row], sizeof sums[row]);
    }
  }
}

/* Returns the regularised covariance of x, and writes its mean. */
static float *covariance(postil_dense x, uint32_t d, float *mean) {
  float *centred = matrix(x.rows, d), *c = matrix(d, d);
  for (uint32_t i = 0; i < x.rows; i++)
    for (uint32_t j = 0; j < x.width; j++) mean[j] += x.values[i * x.width + j] / x.rows;
  for (uint32_t i = 0; i < x.rows; i++)
    for (uint32_t j = 0; j < x.width; j++) centred[i * d + j] = (x.values[i * x.width + j] - mean[j]) / __builtin_sqrtf(x.rows);
  multiply(c, centred, centred, x.rows, d);
  for (uint32_t j = 0; j < d; j++) c[j * d + j] += ridge;
  return c;
}

static void transpose(float *m, uint32_t d) {
  for (uint32_t i = 0; i < d; i++) {
    for (uint32_t j = 0; j < i; j++) {
      float kept = m[i * d + j];
      m[i * d + j] = m[j * d + i];
      m[j * d + i] = kept;
    }
  }
}

/* Returns the square root of the symmetric y, or with `inverse` the inverse of that. It overwrites y.
 * From Y = y / ‖y‖ and Z = I, each step takes T = (3 I − Z Y) / 2, and then Y T and T Z. */
static float *root(float *y, uint32_t d, int inverse) {
  float *z = matrix(d, d), *t = matrix(d, d), *spare = matrix(d, d);
  double squares = 0;
  for (uint32_t i = 0; i < d * d; i++) squares += (double)y[i] * y[i];
  float norm = postil_sqrt(squares), error = 1;
  for (uint32_t i = 0; i < d * d; i++) y[i] /= norm;
  for (uint32_t i = 0; i < d; i++) z[i * d + i] = 1;
  for (int step = 0; step < MAX_STEPS && error > TOLERANCE; step++) {
    /* Rounding breaks symmetry, and the iteration is stable only with each product in its order. */
    transpose(z, d);
    multiply(t, z, y, d, d);
    transpose(z, d);
    error = 0;
    for (uint32_t i = 0; i < d * d; i++) {
      float identity = i % (d + 1) == 0, off = __builtin_fabsf(t[i] - identity);
      error = off > error ? off : error;
      t[i] = (3 * identity - t[i]) / 2;
    }
    transpose(y, d);
    multiply(spare, y, t, d, d);
    __builtin_memcpy(y, spare, d * d * sizeof *y);
    transpose(t, d);
    multiply(spare, t, z, d, d);
    __builtin_memcpy(z, spare, d * d * sizeof *z);
  }
  float *result = inverse ? z : y, scale = postil_sqrt(inverse ? 1 / norm : norm);
  for (uint32_t i = 0; i < d * d; i++) result[i] *= scale;
  return result;
}

uint32_t postil_maps(void) { return 1; }

const char *postil_map(postil_map_call *call) {
  uint32_t width = call->mapping.width, d = (width + TILE - 1) / TILE * TILE;
  float *mean = matrix(1, d), *map = matrix(d, d), *out = call->mapping.values;
  float *whiten = root(covariance(call->source, d, mean), d, 1), *colour = root(covariance(call->target, d, matrix(1, d)), d, 0);
  multiply(map, whiten, colour, d, d);
  for (uint32_t j = 0; j < width; j++) {
    out[width * width + j] = mean[j];
    for (uint32_t i = 0; i < width; i++) {
      out[i * width + j] = map[i * d + j];
      out[width * width + j] -= mean[i] * map[i * d + j];
    }
  }
  return NULL;
}

/* It gives no advice on the sparse features. */
const char *postil_adapt(postil_adapt_call *call) { return NULL; }
