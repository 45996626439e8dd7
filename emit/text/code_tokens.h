/* The tokens of a stretch of a file, which reformatting leaves as they are. */
#ifndef LOOPGP_EMIT_TEXT_CODE_TOKENS_H
#define LOOPGP_EMIT_TEXT_CODE_TOKENS_H

#include "parser/lexer.h"

Lexer lexer_over(Arena *arena, const Source *source, Span span);
/* Without comments and `#line`. An empty TOKEN_END follows each other directive. */
Tokens code_tokens(Arena *arena, const Source *source, Span span);

static inline bool token_opens_directive(const Token *token) {
  return token->starts_line && token_is(token, "#");
}

#endif
