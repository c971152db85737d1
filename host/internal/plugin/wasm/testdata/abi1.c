/* The source of abi1.wasm, which stands for the plugins that were built for ABI 1.
 * Never rebuild it to make a test pass: that would break them.
 *
 * It has the exports of every kind. Each logs all that it is handed, and writes
 * 1, 2, 3... into its output. It was built with
 *
 *   clang --target=wasm32 -Os -mbulk-memory -nostdlib -Wl,--no-entry,-s -I ../../../../sdk/c abi1.c -o abi1.wasm
 */
#include "postil.h"

POSTIL_PLUGIN(POSTIL_JSON(
  "kind": "similarity", "name": "echo", "summary": "s", "version": "v", "author": "a", "licence": "l", "citation": "c",
  "params": [
    {"name": "f", "type": "float", "default": 1.5, "min": 0, "max": 9, "summary": "x"},
    {"name": "i", "type": "int", "default": 3},
    {"name": "b", "type": "bool", "default": true},
    {"name": "s", "type": "string", "default": "left", "choices": ["left", "right"]},
    {"name": "file", "type": "file"}]))

static char line[1024];
static uint32_t used;

static void text(const char *bytes, uint32_t size) {
  while (size--) line[used++] = *bytes++;
  line[used++] = ' ';
}

static void digits(uint64_t n) {
  if (n > 9) digits(n / 10);
  line[used++] = '0' + n % 10;
}

static void number(uint64_t n) { digits(n), line[used++] = ' '; }

static void words(const uint32_t *items, uint32_t count) {
  while (count--) number(*items++);
  text("|", 1);
}

static void floats(const float *items, uint32_t count) {
  while (count--) number(*items++);
  text("|", 1);
}

static void dense(postil_dense d) { number(d.rows), number(d.width), floats(d.values, d.rows * d.width); }

static void matrix(postil_matrix m) {
  number(m.rows), number(m.width), words(m.offsets, m.rows + 1);
  words(m.columns, m.offsets[m.rows]), floats(m.values, m.offsets[m.rows]);
}

static void strings(postil_strings s) {
  for (uint32_t i = 0; i < s.count; i++) text(s.bytes + s.offsets[i], s.offsets[i + 1] - s.offsets[i]);
  text("|", 1);
}

static const char *finish(float *out, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) out[i] = i + 1;
  postil_log_bytes(line, used);
  used = 0;
  return NULL;
}

static const char *finish_matrix(postil_matrix m) { return finish(m.values, m.offsets[m.rows]); }

const char *postil_configure(const postil_value *p) {
  number(p[0].number * 10), number(p[1].number), number(p[2].number);
  text(p[3].bytes, p[3].size), text(p[4].bytes, p[4].size), number(p[4].bytes[p[4].size]);
  return finish(NULL, 0);
}

const char *postil_influence(postil_influence_call *c) {
  if (!c->count) return "no windows";
  for (uint32_t i = 0; i < c->count; i++) number(c->windows[i].size), number(c->windows[i].start), number(c->windows[i].end);
  return finish(c->weights.values, c->weights.count);
}

static float some[] = {7, 8};

const char *postil_rows(postil_rows_call *c) {
  matrix(c->rows);
  c->notes = (postil_floats){2, some};
  return finish_matrix(c->rows);
}

const char *postil_windows(postil_windows_call *c) {
  matrix(c->windows), floats(c->notes.values, c->notes.count);
  return finish_matrix(c->windows);
}

uint32_t postil_depth(void) { return 50; }

const char *postil_rescore(postil_rescore_call *c) {
  matrix(c->rows), matrix(c->windows), matrix(c->best);
  return finish_matrix(c->best);
}

static void usage(postil_usage u, uint32_t count) { number(u.size), words(u.counts, count), words(u.documents, count); }

const char *postil_weigh(postil_weigh_call *c) {
  strings(c->words), usage(c->source, c->words.count), usage(c->target, c->words.count);
  return finish(c->weights.values, c->weights.count);
}

const char *postil_distances(postil_distances_call *c) {
  dense(c->a), dense(c->b);
  return finish(c->out.values, c->out.rows * c->out.width);
}

const char *postil_align(postil_align_call *c) {
  dense(c->source), dense(c->target);
  return finish(c->mapping.values, c->mapping.rows * c->mapping.width);
}

static void documents(postil_documents d) { dense(d.topics), matrix(d.terms), matrix(d.nearest); }

const char *postil_prune(postil_prune_call *c) {
  documents(c->source), documents(c->target);
  return finish(c->weights.values, c->weights.count);
}

uint32_t postil_rounds(void) { return 2; }

static void examples(postil_examples e) { matrix(e.windows), matrix(e.labels), words(e.documents, e.windows.rows); }

const char *postil_adapt(postil_adapt_call *c) {
  number(c->seed), number(c->round), strings(c->columns), strings(c->labels), examples(c->source), examples(c->target);
  c->advice = (postil_advice){{2, some}, c->target.labels, c->source.windows, {1, some + 1}};
  return finish(NULL, 0);
}
