/* C's preprocessing tokens. */
#ifndef LOOPGP_PARSER_LEXER_H
#define LOOPGP_PARSER_LEXER_H

#include "base/source.h"

#include <string.h>

typedef struct MacroUse MacroUse;

typedef enum {
  TOKEN_END,
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_CHARACTER,
  TOKEN_STRING,
  TOKEN_PUNCTUATOR,
  TOKEN_COMMENT,
  /* Marks that the preprocessor adds. */
  TOKEN_PRAGMA, /* the text is what follows the word `pragma` */
  TOKEN_OPEN,   /* the expansion of `use` starts */
  TOKEN_CLOSE,  /* and ends */
  TOKEN_ENABLE  /* its macro may be expanded again */
} TokenKind;

typedef struct {
  TokenKind kind;
  const char *text; /* without continuations; a digraph has its usual spelling */
  Span span;        /* in its own file */
  int file;         /* which inclusion of which file that is */
  int serial;       /* counts the main file's code from 1; 0 for any other token */
  MacroUse *use;
  bool starts_line, follows_space, follows_directive;
  const struct IfGroup *group; /* the innermost one around it, or NULL */
  int conditionals;            /* how many such directives come before it */
  bool is_outermost;           /* read from a file, and not part of a macro's argument */
  bool is_spent;               /* named its own macro, so it is never expanded */
  bool is_pasted;
  bool is_skipped; /* a pragma in a branch that is not taken */
  bool may_change; /* comes from an object-like macro that -D could redefine */
} Token;

typedef LIST(Token) Tokens;

typedef struct {
  Arena *arena;
  const char *bytes;
  uint32_t length, at;
  bool has_digit_separators;
  bool is_inside_line;
} Lexer;

/* Skips a byte order mark. */
Lexer lexer_new(Arena *arena, const char *bytes, size_t length);
/* Accepts any bytes. A comment leaves `starts_line` to the token after it. */
Token lexer_next(Lexer *lexer);
/* All tokens of `text` but its comments. */
Tokens lexer_split(Arena *arena, const char *text);

static inline bool token_is(const Token *token, const char *text) {
  return token->kind < TOKEN_COMMENT && !strcmp(token->text, text);
}
static inline bool token_is_mark(const Token *token) { return token->kind >= TOKEN_PRAGMA; }

/* Whether `word` is one of `words`, which single spaces separate. */
bool word_is_among(const char *word, const char *words);

#endif
