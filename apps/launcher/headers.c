/* Loops in the project's headers are rewritten in a copy of the file into which those headers are pasted. The
   compiler has the last word on whether that copy is the same program. */
#include "apps/launcher/launch.h"
#include "base/file.h"
#include "parser/lexer.h"

#include <string.h>
#include <unistd.h>

void offer_headers(const Launch *launch, const LaunchedFile *file, InputOptions *input) {
  Arena *arena = launch->arena;
  input->rewrites_headers = true;
  for (const SeenFile *seen = file->inputs.items + 1; seen < file->inputs.items + file->inputs.count;
       seen++) {
    Text bytes = text_new(arena);
    text_add_bytes(&bytes, seen->text.bytes, seen->text.length);
    blank_directives(launch, source_new(arena, seen->path, bytes.bytes, bytes.length), &bytes);
    PUSH(arena, input->headers, source_new(arena, seen->path, bytes.bytes, bytes.length));
  }
}

static bool is_ignored(const Launch *launch, const char *line) {
  line += strspn(line, " \t");
  if (*line != '#') return false;
  return !starts_with(line, "#pragma ") || starts_with(line, "#pragma once") ||
         (!launch->line.has_openmp && starts_with(line, "#pragma omp "));
}

/* Of the tokens that the compiler gets from `text` in the file's place; zero after a failure. */
static CacheKey tokens_key(const Launch *launch, const LaunchedFile *file, const Source *text,
                           const char *name) {
  Arena *arena = launch->arena;
  Launch trial = *launch;
  trial.scratch = arena_format(arena, "%s/%s", launch->scratch, name);
  LaunchedFile copy = *file;
  copy.result.text = (Blob){text->bytes, text->length};
  Command command = compiler_with_flags(launch);
  Text code = text_new(arena);
  CacheKey key = {0};
  if (!stand_in_write(&trial, &copy, &command) || !preprocess_to_text(&trial, &copy, command, &code))
    return key;
  key = cache_key_new();
  for (char *rest = code.bytes; rest;) {
    const char *line = strsep(&rest, "\n");
    Tokens tokens = is_ignored(launch, line) ? (Tokens){0} : lexer_split(arena, line);
    for (int t = 0; t < tokens.count; t++) cache_key_add_string(&key, tokens.items[t].text);
  }
  return key;
}

bool pasting_is_faithful(const Launch *launch, const LaunchedFile *file, const Outcome *outcome) {
  if (!outcome->pasted) return true;
  const char *name = arena_format(launch->arena, "%d", (int)getpid());
  CacheKey before =
      tokens_key(launch, file, outcome->unpasted, arena_format(launch->arena, "before%s", name));
  CacheKey after = tokens_key(launch, file, outcome->pasted, arena_format(launch->arena, "after%s", name));
  return cache_keys_equal(before, after) && !cache_keys_equal(before, (CacheKey){0});
}
