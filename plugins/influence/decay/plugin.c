/* An influence that is 1 on the span and halves every few words, at one rate before
 * the span and at another after it. It suits labels that a lead-in announces, such
 * as "diagnosed with". */
#include "postil.h"

POSTIL_PLUGIN(POSTIL_JSON(
  "kind": "influence", "name": "decay", "version": "1.0", "licence": "Apache-2.0",
  "summary": "exponential decay, at its own rate on each side of the span",
  "params": [
    {"name": "before", "type": "float", "default": 2, "min": 0.1, "summary": "the words before the span that halve a weight"},
    {"name": "after", "type": "float", "default": 1, "min": 0.1, "summary": "the words after the span that halve a weight"}
  ]))

static double before, after;

const char *postil_configure(const postil_value *params) {
  before = params[0].number;
  after = params[1].number;
  return NULL;
}

const char *postil_influence(postil_influence_call *call) {
  float *weight = call->weights.values;
  for (const postil_window *w = call->windows; w < call->windows + call->count; w++) {
    for (uint32_t i = 0; i < w->size; i++) {
      double halvings = i < w->start ? (w->start - i) / before : i >= w->end ? (i + 1 - w->end) / after : 0;
      *weight++ = postil_exp(-halvings * POSTIL_LN2);
    }
  }
  return NULL;
}
