/* Without -fopenmp, a file's `#pragma omp` lines mean nothing. They must still mean nothing in the copy that
   we compile with that flag. */
#include "apps/launcher/launch.h"
#include "emit/runtime/markers.h"
#include "parser/lexer.h"

static bool is_marker(const Token *comment, const char *marker) {
  const char *words = comment->text + strlen("//");
  return starts_with(words + strspn(words, " "), marker);
}

static bool is_openmp(Tokens line) {
  return line.count >= 3 && token_is(&line.items[0], "#") && token_is(&line.items[1], "pragma") &&
         token_is(&line.items[2], "omp");
}

/* Every other byte keeps its offset and its line. */
static void blank(Text *bytes, Span span) {
  for (uint32_t at = span.begin; at < span.end; at++)
    if (bytes->bytes[at] != '\n' && bytes->bytes[at] != '\r') bytes->bytes[at] = ' ';
}

const bool *blank_directives(const Launch *launch, const Source *source, Text *bytes) {
  Arena *arena = launch->arena;
  bool *is_harmless = NEW_ARRAY(arena, bool, source->line_count + 1);
  if (launch->line.has_openmp || !memmem(source->bytes, source->length, "omp", strlen("omp")))
    return is_harmless;
  Lexer lexer = lexer_new(arena, source->bytes, source->length);
  Tokens line = {0};
  bool is_generated = false;
  for (bool is_over = false; !is_over;) {
    Token token = lexer_next(&lexer);
    is_over = token.kind == TOKEN_END;
    /* -fopenmp-simd gives some of the directives a meaning. */
    if (token.starts_line && is_openmp(line) && (is_generated || !launch->line.has_openmp_simd)) {
      Span span = {line.items[0].span.begin, line.items[line.count - 1].span.end};
      if (!is_generated) blank(bytes, span);
      int last = source_position(source, span.end - 1).line;
      for (int k = source_position(source, span.begin).line; k <= last; k++) is_harmless[k] = true;
    }
    if (token.starts_line) line.count = 0;
    if (token.kind != TOKEN_COMMENT)
      PUSH(arena, line, token);
    else if (is_marker(&token, MARKER_BEGIN) || is_marker(&token, MARKER_END))
      is_generated = is_marker(&token, MARKER_BEGIN);
  }
  return is_harmless;
}
