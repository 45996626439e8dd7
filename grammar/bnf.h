/* Grammars of programs, in the BNF that PonyGE2 reads. */
#ifndef LOOPGP_GRAMMAR_BNF_H
#define LOOPGP_GRAMMAR_BNF_H

#include "base/bits.h"
#include "base/diagnostic.h"

typedef struct {
  const char *text; /* a terminal's characters, or a rule's name with its brackets */
  int rule;         /* -1 for a terminal */
  Position position;
} Symbol;

typedef struct {
  const Symbol *symbols;
  int symbol_count;
  int least_depth;   /* of a derivation that starts with it, counted in rules */
  bool is_recursive; /* it can derive trees of any depth */
} Production;

/* A rule without productions stands for the number of one of the region's loops. */
typedef struct {
  const char *name;
  Position position;
  Production *productions;
  int production_count;
  int least_depth;
} Rule;

typedef struct Grammar {
  Rule *rules; /* the first is the start */
  int rule_count;
  Bits operators; /* those that it names */
  uint64_t hash;
} Grammar;

/* Returns NULL after an error. `path` is for messages. */
const Grammar *grammar_parse(Arena *arena, const char *path, const char *text, size_t length,
                             Diagnostics *diagnostics);
/* The grammar of all moves and of the transformations among `operators`, with their usual arguments. */
const char *grammar_default_text(Arena *arena, Bits operators);
const Grammar *grammar_default(Arena *arena, Bits operators);

#endif
