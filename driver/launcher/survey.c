/* What a file consists of, as the real compiler sees it. */
#include "base/file.h"
#include "base/limits.h"
#include "driver/launcher/launch.h"
#include "target/compiler.h"

#include <string.h>

enum { MOST_PREPROCESSED_BYTES = 16 * LIMIT_SOURCE_BYTES };

static bool mentions(const Text *text, const char *word) {
  return memmem(text->bytes, text->length, word, strlen(word)) != NULL;
}

/* The preprocessor's output lacks the comments and conditionals, which loopgp reads too. */
static void note_text(LaunchedFile *file, const Text *text) {
  cache_key_add(&file->key, text->bytes, text->length);
  file->mentions_openmp |= mentions(text, "_OPENMP");
  file->includes_upward |= mentions(text, "../");
}

/* The file that a line such as `# 1 "name.h" 1` enters, or NULL; also for a system header. */
static const char *entered_header(Arena *arena, const char *line) {
  static const char START[] = "# 1 \"";
  if (strncmp(line, START, strlen(START)) != 0) return NULL;
  Text name = text_new(arena);
  const char *at = line + strlen(START);
  for (; *at && *at != '"'; at++) {
    bool is_escape = *at == '\\' && at[1];
    at += is_escape;
    if (is_escape && strspn(at, "01234567") >= 3) {
      text_add_char(&name, (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0')));
      at += 2;
    } else {
      text_add_char(&name, *at);
    }
  }
  return strncmp(at, "\" 1\n", strlen("\" 1\n")) == 0 ? name.bytes : NULL;
}

static void note_headers(Arena *arena, LaunchedFile *file, const Text *preprocessed) {
  Text text = text_new(arena);
  for (const char *line = preprocessed->bytes; (line = strstr(line, "\n# "));) {
    const char *header = entered_header(arena, ++line);
    text_truncate(&text, 0);
    if (header && file_read(header, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena}))
      note_text(file, &text);
  }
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
  note_text(file, &file->bytes);
  note_headers(arena, file, &preprocessed);
  return true;
}
