/* Macro expansion that remembers where each token came from, which libclang does not tell. */
#ifndef LOOPGP_PARSER_MACROS_H
#define LOOPGP_PARSER_MACROS_H

#include "base/table.h"
#include "parser/lexer.h"

typedef struct {
  const char *name;
  Tokens parameters, body;
  bool is_function_like, is_variadic, is_from_system;
  bool is_expanding, is_undefined;
  int valid_from, valid_until; /* the words of the stream for which this definition is in force */
  int first_argument_count;    /* of its first use, or 0 */
} Macro;

struct MacroUse {
  Macro *macro;
  Span text;                     /* if the main file spells the whole use */
  int first_serial, last_serial; /* of that text */
  bool follows_directive;
  bool is_object_like; /* and nothing that follows it was taken for arguments */
  bool is_torn;        /* another macro took its expansion apart, so its marks mean nothing */
};

typedef struct {
  Arena *arena;
  Table by_name;
  Table quoted;  /* by serial: the main file's tokens that # or ## consumed */
  Tokens pasted; /* that ## made, until the reader takes them */
} Macros;

/* Knows `_Pragma`, and `__LINE__` and its kin, whose values are only stand-ins. */
Macros macros_new(Arena *arena);
/* `line` is what follows `#define`, and is not empty. */
Macro *macro_read(Arena *arena, const Token *line, int count);
/* `position` is the number of words in the stream so far. */
const Macro *macros_define(Macros *macros, const Token *line, int count, bool is_from_system, int position);
void macros_undefine(Macros *macros, const char *name, int position);

typedef struct {
  Macros *macros;
  Token (*read)(void *context); /* NULL if `pending` is all there is */
  void *context;
  Tokens pending; /* the next token is the last */
} Expander;

/* The next token that is not yet expanded. */
Token expander_take(Expander *expander);
/* Adds a token that was just taken to `output`, or starts on its expansion, between TOKEN_OPEN and
   TOKEN_CLOSE. */
void expander_expand(Expander *expander, Token token, Tokens *output);

#endif
