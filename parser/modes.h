/* What a compiler's flags say about the meaning of C. */
#ifndef LOOPGP_PARSER_MODES_H
#define LOOPGP_PARSER_MODES_H

#include "parser/flags.h"

/* `flags` are all of the compiler's, with response files opened. */
CompileModes modes_from_flags(Arena *arena, Arguments flags);

#endif
