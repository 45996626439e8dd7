/* Samples and profiles are read whole, or refused with a message.
   Instruments: apps/research/learn/samples.c costmodel/learned/line_counts.c */
#include "apps/research/learn/samples.h"
#include "costmodel/learned/line_counts.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Samples samples = {arena_new()};
  Diagnostics diagnostics = {samples.arena};
  bool is_read = samples_parse(&samples, "fuzz.json", data, size, &diagnostics);
  assert(is_read == !diagnostics.error_count);
  for (int k = 0; is_read && k < samples.subjects.count; k++)
    assert(samples_find(&samples, &samples.subjects.items[k]));
  const LineCounts *counts =
      line_counts_parse(samples.arena, "fuzz.gcov", arena_substring(samples.arena, data, size), &diagnostics);
  assert(!counts || line_count(counts, counts->lines.items[0].line) >= 0);
  arena_free(samples.arena);
  return 0;
}
