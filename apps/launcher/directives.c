/* Without -fopenmp, a file's `#pragma omp` lines mean nothing. They must still mean nothing in the copy that
   we compile with that flag. */
#include "apps/launcher/launch.h"
#include "emit/runtime/markers.h"
#include "parser/lexer.h"

static const char TAG[] = " loopgp_directive";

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
    else if (is_marker(&token, MARKER_BEGIN) || is_marker(&token, MARKER_ORIGINAL) ||
             is_marker(&token, MARKER_END))
      is_generated = is_marker(&token, MARKER_BEGIN);
  }
  return is_harmless;
}

Blob tag_directives(Arena *arena, Blob text) {
  Lexer lexer = lexer_new(arena, text.bytes, text.length);
  Text tagged = text_new(arena);
  Tokens line = {0};
  uint32_t done = 0;
  for (bool is_over = false; !is_over;) {
    Token token = lexer_next(&lexer);
    is_over = token.kind == TOKEN_END;
    if (token.starts_line && is_openmp(line)) {
      uint32_t end = line.items[line.count - 1].span.end;
      text_add_bytes(&tagged, text.bytes + done, end - done);
      text_add(&tagged, TAG);
      done = end;
    }
    if (token.starts_line) line.count = 0;
    if (token.kind != TOKEN_COMMENT) PUSH(arena, line, token);
  }
  text_add_bytes(&tagged, text.bytes + done, text.length - done);
  return (Blob){tagged.bytes, tagged.length};
}

Text keep_tagged_directives(Arena *arena, Text code) {
  Text kept = text_new(arena);
  for (const char *line = code.bytes, *end = line + code.length; line < end;) {
    const char *line_end = memchr(line, '\n', (size_t)(end - line));
    size_t length = (size_t)((line_end ? line_end : end) - line), taken = length;
    if (starts_with(line + strspn(line, " \t"), "#pragma omp ")) {
      const char *tag = memmem(line, length, TAG, strlen(TAG));
      taken = tag ? (size_t)(tag - line) : 0;
    }
    text_add_bytes(&kept, line, taken);
    text_add_char(&kept, '\n');
    line += length + 1;
  }
  return kept;
}
