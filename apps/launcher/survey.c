/* What a file consists of, as the real compiler sees it. */
#include "apps/launcher/launch.h"
#include "base/file.h"
#include "base/limits.h"
#include "target/harness/compiler.h"

#include <string.h>

enum { MOST_PREPROCESSED_BYTES = 16 * LIMIT_SOURCE_BYTES };

static bool mentions(const Text *text, const char *word) {
  return memmem(text->bytes, text->length, word, strlen(word)) != NULL;
}

/* The preprocessor's output lacks the comments and conditionals, which loopgp reads too. */
static void note_input(Arena *arena, LaunchedFile *file, const char *path, Text text) {
  PUSH(arena, file->inputs, (SeenFile){path, text});
  cache_key_add(&file->key, text.bytes, text.length);
  file->mentions_openmp |= mentions(&text, "_OPENMP");
  file->includes_upward |= mentions(&text, "../");
}

LineMarker line_marker_read(Arena *arena, const char *line) {
  if (strncmp(line, "# ", 2) != 0) return (LineMarker){0};
  const char *at = line + 2 + strspn(line + 2, "0123456789");
  if (strncmp(at, " \"", 2) != 0) return (LineMarker){0};
  Text name = text_new(arena);
  for (at += 2; *at && *at != '"'; at++) {
    bool is_escape = *at == '\\' && at[1];
    at += is_escape;
    if (is_escape && strspn(at, "01234567") >= 3) {
      text_add_char(&name, (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0')));
      at += 2;
    } else {
      text_add_char(&name, *at);
    }
  }
  size_t flags = strcspn(at, "\n");
  return (LineMarker){name.bytes, memchr(at, '1', flags) != NULL, memchr(at, '3', flags) != NULL};
}

static void note_header(Arena *arena, LaunchedFile *file, LineMarker header) {
  Text text = text_new(arena);
  if (!file_read(header.path, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena})) return;
  if (file_is_same(header.path, file->path)) file->failure = "it includes itself";
  if (!header.is_system)
    note_input(arena, file, header.path, text);
  else if (!strstr(header.path, "/bits/")) /* glibc only picks a spelling for its vector functions */
    file->mentions_openmp |= mentions(&text, "_OPENMP");
}

static void note_headers(Arena *arena, LaunchedFile *file) {
  Table seen = {0};
  for (const char *line = file->preprocessed.bytes; (line = strstr(line, "\n# "));) {
    LineMarker marker = line_marker_read(arena, ++line);
    if (!marker.enters || table_get(&seen, hash_string(marker.path))) continue;
    table_put(arena, &seen, hash_string(marker.path), marker.path);
    note_header(arena, file, marker);
  }
}

bool file_was_edited(Arena *arena, const LaunchedFile *file) {
  for (int k = 0; k < file->inputs.count; k++) {
    const SeenFile *seen = &file->inputs.items[k];
    Text now = text_new(arena);
    if (!file_read(seen->path, LIMIT_SOURCE_BYTES, &now, &(Diagnostics){.arena = arena}) ||
        now.length != seen->text.length || memcmp(now.bytes, seen->text.bytes, now.length) != 0)
      return true;
  }
  return false;
}

static bool preprocess(const Launch *launch, LaunchedFile *file, Text *text, Diagnostics *diagnostics) {
  Arena *arena = launch->arena;
  const char *output = arena_format(arena, "%s/preprocessed.i", launch->scratch);
  Command command = {command_line_select(arena, &launch->line, ROLE_COMPILER | ROLES_OF_FLAGS)};
  words_append(arena, &command.words, launch->contraction.items, launch->contraction.count);
  const char *language = launch->line.words.items[file->index].language;
  words_add(arena, &command.words, "-w", "-E", "-dD", "-o", output, "-x", language, file->path, NULL);
  ProcessResult result = process_run(arena, &command);
  if (process_succeeded(&result)) return file_read(output, MOST_PREPROCESSED_BYTES, text, diagnostics);
  file->failure = compiler_failure(arena, &command, &result);
  return false;
}

/* On the x87, last bits depend on which values pass through memory. Clang does not print the first macro. */
static bool has_excess_precision(const Text *preprocessed) {
  return mentions(preprocessed, "\n#define __FLT_EVAL_METHOD__ 2\n") ||
         mentions(preprocessed, "\n#define __FLT_EVAL_METHOD__ -1\n") ||
         (mentions(preprocessed, "\n#define __i386__ ") &&
          !mentions(preprocessed, "\n#define __SSE2_MATH__ "));
}

bool survey_file(const Launch *launch, LaunchedFile *file) {
  Arena *arena = launch->arena;
  Diagnostics diagnostics = {.arena = arena};
  Text preprocessed = text_new(arena);
  file->bytes = text_new(arena);
  if (!file_read(file->path, LIMIT_SOURCE_BYTES, &file->bytes, &diagnostics) ||
      !preprocess(launch, file, &preprocessed, &diagnostics)) {
    if (!file->failure) file->failure = diagnostics.list.items[0].text;
    return false;
  }
  if (mentions(&preprocessed, "\n#define __cplusplus ")) {
    file->failure = "this compiler reads the file as C++";
    return false;
  }
  file->is_clang = mentions(&preprocessed, "\n#define __clang__ ");
  file->mentions_openmp = mentions(&preprocessed, "#pragma omp ");
  file->key = cache_key_new();
  cache_key_add_string(&file->key, file->path);
  cache_key_add(&file->key, preprocessed.bytes, preprocessed.length);
  file->preprocessed = preprocessed;
  if (has_excess_precision(&preprocessed))
    file->failure = "with excess precision a rewrite could change last bits; try -msse2 -mfpmath=sse";
  file->includes_upward = mentions(&preprocessed, "../"); /* as through a -D */
  note_input(arena, file, file->path, file->bytes);
  note_headers(arena, file);
  return true;
}
