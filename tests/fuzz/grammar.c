/* Whatever is read as a grammar maps codons to programs, or to none, and always ends.
   Instruments: grammar/bnf.c grammar/bnf_check.c grammar/mapping.c grammar/parse.c base/spelling.c */
#include "grammar/mapping.h"

#include <assert.h>

enum { CODONS = 24 };

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena *arena = arena_new();
  Diagnostics diagnostics = {arena};
  const Grammar *grammar = grammar_parse(arena, "fuzz.bnf", data, size, &diagnostics);
  assert(grammar || diagnostics.error_count > 0);
  if (grammar) {
    int values[CODONS], used = 0;
    for (size_t i = 0; i < CODONS; i++) values[i] = (unsigned char)data[i * 7 % size];
    Program program;
    grammar_map(arena, grammar, (LoopNumbers){(const int[]){1, 2, 5}, 3}, (Codons){values, CODONS}, &program,
                &used);
    assert(used <= CODONS);
  }
  arena_free(arena);
  return 0;
}
