#include "emit/text/code_tokens.h"

Lexer lexer_over(Arena *arena, const Source *source, Span span) {
  Lexer lexer = lexer_new(arena, source->bytes, span.end);
  if (span.begin) lexer.at = span.begin;
  lexer.has_digit_separators = true;
  return lexer;
}

static void end_directive(Arena *arena, Tokens *tokens, int first) {
  uint32_t end = tokens->items[tokens->count - 1].span.end;
  if (first + 1 < tokens->count && token_is(&tokens->items[first + 1], "line"))
    tokens->count = first;
  else
    PUSH(arena, *tokens, (Token){TOKEN_END, "", {end, end}});
}

Tokens code_tokens(Arena *arena, const Source *source, Span span) {
  Lexer lexer = lexer_over(arena, source, span);
  Tokens tokens = {0};
  for (int directive = -1;;) {
    Token token = lexer_next(&lexer);
    if (token.kind == TOKEN_COMMENT) continue;
    if (token.starts_line && directive >= 0) end_directive(arena, &tokens, directive);
    if (token.kind == TOKEN_END) return tokens;
    if (token.starts_line) directive = token_opens_directive(&token) ? tokens.count : -1;
    PUSH(arena, tokens, token);
  }
}
