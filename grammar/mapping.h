/* Deriving programs from a grammar. */
#ifndef LOOPGP_GRAMMAR_MAPPING_H
#define LOOPGP_GRAMMAR_MAPPING_H

#include "grammar/bnf.h"
#include "grammar/program.h"

enum { MAX_DERIVATION_DEPTH = 48, MAX_DERIVATION_SYMBOLS = 4096, MAX_WRAPS = 2 };

typedef struct {
  const int *numbers;
  int count;
} LoopNumbers;

/* Picks one of `choices`, which are at least two, for a rule with `depth` rules above it. Gives up with -1.
 */
typedef int Chooser(void *context, const Rule *rule, int choices, int depth);

typedef struct {
  const char *text;               /* NULL if the chooser gave up or a limit was passed */
  LIST(const Symbol *) terminals; /* that wrote each byte of it */
} Sentence;

/* Expands the leftmost rule until none is left. */
Sentence grammar_derive(Arena *arena, const Grammar *grammar, LoopNumbers loops, Chooser *choose,
                        void *context);

typedef struct {
  const int *values; /* not negative */
  int count;
} Codons;

/* Each choice takes the next codon modulo the number of productions, and the codons wrap around up to
   MAX_WRAPS times. Sets how many were `used`, at most all. Returns false if they give no program. */
bool grammar_map(Arena *arena, const Grammar *grammar, LoopNumbers loops, Codons codons, Program *program,
                 int *used);

#endif
