/* Whatever is read as a trained model prints as one that reads again, and its networks run.
   Instruments: costmodel/learned/weights.c costmodel/learned/network.c costmodel/learned/predict.c */
#include "costmodel/learned/predict.h"

#include <assert.h>
#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena *arena = arena_new();
  Diagnostics diagnostics = {arena};
  const Weights *weights = weights_parse(arena, "fuzz.json", data, size, &diagnostics);
  if (weights) {
    const char *printed = weights_print(arena, weights);
    weights = weights_parse(arena, "again.json", printed, strlen(printed), &diagnostics);
    assert(weights && strcmp(weights_print(arena, weights), printed) == 0);
    Stride stride = {operator_find("Tile", strlen("Tile"))};
    assert(isfinite(predict_log_time(weights, &(Traits){0}, &(Traits){0}, &stride, 1)));
  } else {
    assert(diagnostics.error_count > 0);
  }
  arena_free(arena);
  return 0;
}
