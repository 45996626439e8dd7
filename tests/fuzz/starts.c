/* Whatever --start-from reads holds only steps that exist, with arguments that they take.
   Instruments: apps/library/start_options.c gp/start_checkpoint.c */
#include "apps/library/start_options.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena *arena = arena_new();
  Text file = text_new(arena);
  text_add_bytes(&file, data, size);
  Starts starts = {0};
  (void)starts_read(arena, arena, &starts, &file);
  for (int s = 0; s < starts.count; s++) {
    Chain chain = starts.items[s].chain;
    assert(chain.count ? chain.count <= MAX_LINKS : step_is_anchor(starts.items[s].program.steps[0]));
    for (int k = 0; k < chain.count; k++) {
      Program again;
      assert(program_parse(arena, step_print(arena, chain.links[k].step), &again, &(Diagnostics){arena}));
      assert(chain.links[k].cursor.depth <= MAX_NEST_DEPTH);
    }
  }
  arena_free(arena);
  return 0;
}
