/* Postil's plugin ABI, version 1, for C. It needs no C library:
 *
 *   clang --target=wasm32 -O2 -msimd128 -mbulk-memory -nostdlib -Wl,--no-entry plugin.c -o plugin.wasm
 *
 * A plugin uses POSTIL_PLUGIN once, and defines the functions of its kind. Each
 * returns NULL or an error message. Pointers in a call's argument are valid only
 * during that call, and outputs start as zeros.
 */
#ifndef POSTIL_H
#define POSTIL_H

#include <stddef.h>
#include <stdint.h>

#define POSTIL_EXPORT(name) __attribute__((export_name(name)))

/* ---- Data ---- */

typedef struct {
  uint32_t count;
  float *values;
} postil_floats;

/* Row i is values[i * width] up to values[(i + 1) * width]. */
typedef struct {
  uint32_t rows, width;
  float *values;
} postil_dense;

/* Row i has the entries offsets[i] up to offsets[i + 1]. Its columns ascend. */
typedef struct {
  uint32_t rows, width;
  uint32_t *offsets, *columns;
  float *values;
} postil_matrix;

/* String i is bytes[offsets[i]] up to bytes[offsets[i + 1]], in UTF-8. */
typedef struct {
  uint32_t count;
  const uint32_t *offsets;
  const char *bytes;
} postil_strings;

/* ---- Parameters ---- */

/* A float, int or bool is in number. A string or file is in bytes, which end in
 * an extra 0 and stay valid. */
typedef struct {
  double number;
  const char *bytes;
  uint32_t size;
} postil_value;

/* Gets the values in the manifest's order. Needed only if there are parameters. */
POSTIL_EXPORT("configure") const char *postil_configure(const postil_value *params);

/* ---- influence: a weight for each position of each window ---- */

/* The span covers the positions from start up to end. */
typedef struct {
  uint32_t size, start, end;
} postil_window;

typedef struct {
  uint32_t count;
  const postil_window *windows;
  postil_floats weights; /* out, window after window */
} postil_influence_call;

POSTIL_EXPORT("influence") const char *postil_influence(postil_influence_call *call);

/* ---- similarity: transform values so that their dot product is the score ---- */

typedef struct {
  postil_matrix rows;  /* values in place */
  postil_floats notes; /* out, optional: point it at what postil_windows will need */
} postil_rows_call;

typedef struct {
  postil_matrix windows; /* values in place */
  postil_floats notes;
} postil_windows_call;

typedef struct {
  postil_matrix rows, windows; /* not transformed */
  postil_matrix best;          /* each window's best rows; scores in place */
} postil_rescore_call;

POSTIL_EXPORT("rows") const char *postil_rows(postil_rows_call *call);
POSTIL_EXPORT("windows") const char *postil_windows(postil_windows_call *call);
/* Optional: how many rows to find for each window, and their final scores. */
POSTIL_EXPORT("depth") uint32_t postil_depth(void);
POSTIL_EXPORT("rescore") const char *postil_rescore(postil_rescore_call *call);

/* ---- weighting: a weight for each word ---- */

typedef struct {
  uint32_t size;                     /* documents in the corpus */
  const uint32_t *counts, *documents; /* for each word: occurrences, documents that hold it */
} postil_usage;

typedef struct {
  postil_strings words;
  postil_usage source, target;
  postil_floats weights; /* out */
} postil_weigh_call;

POSTIL_EXPORT("weigh") const char *postil_weigh(postil_weigh_call *call);

/* ---- distance: from each row of a to each row of b ---- */

typedef struct {
  postil_dense a, b, out;
} postil_distances_call;

POSTIL_EXPORT("distances") const char *postil_distances(postil_distances_call *call);

/* ---- alignment: how much of each source topic goes to each target topic ---- */

typedef struct {
  postil_dense source, target;
  postil_dense mapping; /* out */
} postil_align_call;

POSTIL_EXPORT("align") const char *postil_align(postil_align_call *call);

/* ---- pruner: a weight for each source document, 0 to drop it ---- */

typedef struct {
  postil_dense topics;
  postil_matrix terms;   /* word counts */
  postil_matrix nearest; /* documents of the other corpus, with their distances */
} postil_documents;

typedef struct {
  postil_documents source, target;
  postil_floats weights; /* out */
} postil_prune_call;

POSTIL_EXPORT("prune") const char *postil_prune(postil_prune_call *call);

/* ---- adapter: advice on which Postil retrains ---- */

typedef struct {
  postil_matrix windows, labels;
  const uint32_t *documents;
} postil_examples;

/* Point any of these at memory from postil_alloc. */
typedef struct {
  postil_floats source_weights; /* one for each source window */
  postil_matrix target_labels;  /* target windows by labels */
  postil_matrix new_columns;    /* columns by new columns */
  postil_floats bias;           /* one for each label */
} postil_advice;

typedef struct {
  uint64_t seed;
  uint32_t round;
  postil_strings columns, labels;
  postil_examples source, target;
  postil_advice advice; /* out */
} postil_adapt_call;

POSTIL_EXPORT("adapt") const char *postil_adapt(postil_adapt_call *call);
/* Optional: how often to ask for advice. */
POSTIL_EXPORT("rounds") uint32_t postil_rounds(void);

/* ---- Helpers ---- */

/* Returns zeroed memory that is never freed, or traps. */
POSTIL_EXPORT("alloc") void *postil_alloc(uint32_t size);

/* Declares the manifest, and defines postil_alloc. fields is the text of the
 * manifest's JSON members but "abi", as POSTIL_JSON("kind": "pruner", ...). */
#define POSTIL_JSON(...) #__VA_ARGS__
#define POSTIL_PLUGIN(fields)                                                              \
  POSTIL_EXPORT("manifest") const char *postil_manifest(void) {                            \
    return "{\"abi\": 1, " fields "}";                                                     \
  }                                                                                        \
  void *postil_alloc(uint32_t size) {                                                      \
    static uint64_t next, end;                                                             \
    uint64_t padded = ((uint64_t)size + 15) & ~15ull, pages = padded / 65536 + 1;          \
    if (next + padded >= end) {                                                            \
      size_t page = __builtin_wasm_memory_grow(0, pages);                                  \
      if (page == SIZE_MAX) __builtin_trap();                                              \
      next = page * 65536ull, end = next + pages * 65536;                                  \
    }                                                                                      \
    next += padded;                                                                        \
    return (void *)(uintptr_t)(next - padded);                                             \
  }

__attribute__((import_module("postil"), import_name("log"))) void postil_log_bytes(const char *text, uint32_t size);

/* Writes a line to Postil's log. */
__attribute__((no_builtin("strlen"))) static inline void postil_log(const char *line) {
  uint32_t size = 0;
  while (line[size]) size++;
  postil_log_bytes(line, size);
}

static inline double postil_sqrt(double x) { return __builtin_sqrt(x); }

typedef union {
  double number;
  uint64_t bits;
} postil_double;

#define POSTIL_LN2 0.6931471805599453

/* e^x, as 2^k times the Taylor series of what is left. */
static inline double postil_exp(double x) {
  if (x < -708) return 0;
  if (!(x <= 709)) return x * __builtin_inf();
  double k = __builtin_rint(x / POSTIL_LN2), rest = x - k * POSTIL_LN2, sum = 1;
  for (int n = 13; n > 0; n--) sum = 1 + sum * rest / n;
  return sum * (postil_double){.bits = (uint64_t)(k + 1023) << 52}.number;
}

/* The natural logarithm of a normal number, from its exponent and the series of atanh. */
static inline double postil_ln(double x) {
  if (!(x > 0)) return x == 0 ? -__builtin_inf() : __builtin_nan("");
  int64_t k = (int64_t)((postil_double){.number = x * 1.4142135623730951}.bits >> 52) - 1023;
  double m = (postil_double){.bits = (postil_double){.number = x}.bits - ((uint64_t)k << 52)}.number;
  double z = (m - 1) / (m + 1), sum = 0;
  for (int n = 21; n > 0; n -= 2) sum = 1.0 / n + sum * z * z;
  return k * POSTIL_LN2 + 2 * z * sum;
}

#endif
