/* Whatever is read as a program prints as text that reads as the same program.
   Instruments: grammar/parse.c grammar/program.c base/spelling.c driver/replay.c base/text.c */
#include "driver/replay.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena *arena = arena_new();
  /* On the heap, where AddressSanitizer sees a read past the end. */
  char *text = strndup(data, size);
  arena_defer(arena, free, text);
  Script script;
  script_parse(arena, text, &script);
  Diagnostics diagnostics = {arena};
  Program program;
  if (program_parse(arena, text, &program, &diagnostics)) {
    const char *printed = program_print(arena, program);
    Program again;
    assert(program_parse(arena, printed, &again, &diagnostics));
    assert(again.count == program.count && strcmp(program_print(arena, again), printed) == 0);
  } else {
    assert(diagnostics.error_count > 0);
  }
  arena_free(arena);
  return 0;
}
