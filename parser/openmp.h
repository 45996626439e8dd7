/* Reads the user's OpenMP directives. */
#ifndef LOOPGP_PARSER_OPENMP_H
#define LOOPGP_PARSER_OPENMP_H

#include "ast/openmp.h"
#include "parser/stream.h"

/* What applies to the statement that starts with `word`, which follows a directive. */
const OmpDirective *openmp_read(Arena *arena, const Unit *unit, const Word *word);
/* `pragma` is the tokens after that word. True for an `omp simd` whose clauses name no variable. */
bool openmp_is_hint(Tokens pragma);

#endif
