/* Whatever is read as a machine description prints as one that reads again.
   Instruments: costmodel/machine_format.c base/text.c */
#include "costmodel/machine.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena *arena = arena_new();
  Diagnostics diagnostics = {arena};
  Machine machine;
  if (machine_parse(arena, "fuzz.json", data, size, &machine, &diagnostics)) {
    const char *printed = machine_print(arena, &machine);
    assert(machine_parse(arena, "again.json", printed, strlen(printed), &machine, &diagnostics));
    assert(strcmp(machine_print(arena, &machine), printed) == 0);
  } else {
    assert(diagnostics.error_count > 0);
  }
  arena_free(arena);
  return 0;
}
