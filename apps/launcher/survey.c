/* What a file consists of, as the real compiler sees it. */
#include "apps/launcher/launch.h"
#include "base/file.h"
#include "base/limits.h"
#include "parser/lexer.h"
#include "target/harness/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_PREPROCESSED_BYTES = 16 * LIMIT_SOURCE_BYTES, LAST_KNOWN_QUOTING_GCC = 14 };

static bool mentions(const Text *text, const char *word) {
  return memmem(text->bytes, text->length, word, strlen(word)) != NULL;
}

/* The preprocessor's output lacks the comments and conditionals, which loopgp reads too. */
static void note_input(Arena *arena, LaunchedFile *file, const char *path, Text text) {
  PUSH(arena, file->inputs, (SeenFile){path, text});
  cache_key_add(&file->key, text.bytes, text.length);
  file->includes_upward |= mentions(&text, "../");
}

static void note_path(Arena *arena, LaunchedFile *file, const char *path) {
  PUSH(arena, file->all_paths, path);
  cache_key_add_stamp(&file->stamps, path);
}

/* The file that a line such as `# 1 "name.h" 1 3` of the preprocessor's names; else no path. */
typedef struct {
  const char *path;
  int line;
  bool enters, leaves, is_system;
} LineMarker;

static LineMarker line_marker_read(Arena *arena, const char *line) {
  if (strncmp(line, "# ", 2) != 0) return (LineMarker){0};
  char *at = NULL;
  int number = (int)strtol(line + 2, &at, 10);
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
  return (LineMarker){name.bytes, number, memchr(at, '1', flags) != NULL, memchr(at, '2', flags) != NULL,
                      memchr(at, '3', flags) != NULL};
}

/* A walk through the preprocessor's output. */
typedef struct {
  const Launch *launch;
  LaunchedFile *file;
  const Source *source;
  const bool *is_harmless; /* see blank_directives */
  Table headers;
  LineMarker place; /* of the current line */
  int depth;        /* of includes */
} Walk;

static void note_header(Walk *walk, LineMarker header) {
  Arena *arena = walk->launch->arena;
  if (table_get(&walk->headers, hash_string(header.path))) return;
  table_put(arena, &walk->headers, hash_string(header.path), header.path);
  note_path(arena, walk->file, header.path);
  Text text = text_new(arena);
  if (header.is_system || !file_read(header.path, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena}))
    return;
  if (file_is_same(header.path, walk->file->path)) walk->file->failure = "it includes itself";
  note_input(arena, walk->file, header.path, text);
}

/* `line` is a #define or an #undef. */
static void note_predefined(Walk *walk, char *line) {
  bool defines = strcmp(strsep(&line, " "), "#define") == 0;
  const char *name = strsep(&line, " "), *text = line ? line : "";
  table_put(walk->launch->arena, &walk->file->predefined, hash_string(name), defines ? text : "#");
}

const char *predefined_macro(const LaunchedFile *file, const char *name) {
  const char *text = table_get(&file->predefined, hash_string(name));
  return text && *text != '#' ? text : NULL;
}

static bool stays_harmless(const Walk *walk, const char *directive) {
  if (walk->launch->line.has_openmp) return true;
  if (walk->launch->line.has_openmp_simd &&
      word_matches(directive, "#pragma?omp?simd* #pragma?omp?declare?simd*"))
    return true;
  int line = walk->place.line;
  bool is_in_main_file = !walk->depth && walk->place.path && strcmp(walk->place.path, walk->file->path) == 0;
  return is_in_main_file && line >= 1 && line <= walk->source->line_count && walk->is_harmless[line];
}

static bool has_loop(Arena *arena, const char *line) {
  if (!strstr(line, "for") && !strstr(line, "while")) return false;
  Tokens tokens = lexer_split(arena, line);
  for (int t = 0; t < tokens.count; t++)
    if (token_is(&tokens.items[t], "for") || token_is(&tokens.items[t], "while")) return true;
  return false;
}

static void note_line(Walk *walk, char *line) {
  LaunchedFile *file = walk->file;
  LineMarker marker = line_marker_read(walk->launch->arena, line);
  if (marker.path) {
    walk->place = marker;
    walk->depth += marker.enters - marker.leaves;
    if (marker.enters) note_header(walk, marker);
    return;
  }
  line += strspn(line, " \t");
  if (starts_with(line, "#define ") || starts_with(line, "#undef ")) {
    if (walk->place.path && *walk->place.path == '<') note_predefined(walk, line);
  } else if (starts_with(line, "#pragma omp ")) {
    file->has_hidden_openmp |= !stays_harmless(walk, line);
  } else if (!walk->place.is_system && !file->has_loops) {
    file->has_loops = has_loop(walk->launch->arena, line);
  }
  walk->place.line++;
}

static time_t date_of(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_mtime : 0;
}

/* gcc takes a precompiled header however old it is, and its preprocessor does not. */
static bool may_take_stale_header(Arena *arena, const LaunchedFile *file) {
  for (int k = 1; k < file->inputs.count; k++) {
    time_t made = date_of(arena_format(arena, "%s.gch", file->inputs.items[k].path));
    for (int p = 1; made && p < file->all_paths.count; p++)
      if (date_of(file->all_paths.items[p]) > made) return true;
  }
  return false;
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

bool file_was_touched(const LaunchedFile *file) {
  CacheKey stamps = {0};
  for (int p = 0; p < file->all_paths.count; p++) cache_key_add_stamp(&stamps, file->all_paths.items[p]);
  return !cache_keys_equal(stamps, file->stamps);
}

bool preprocess_to_text(const Launch *launch, LaunchedFile *file, Command command, Text *code) {
  Arena *arena = launch->arena;
  const char *output = arena_format(arena, "%s/preprocessed.i", launch->scratch);
  words_add(arena, &command.words, "-w", "-E", "-o", output, NULL);
  ProcessResult result = process_run(arena, &command);
  Diagnostics diagnostics = {.arena = arena};
  if (process_succeeded(&result) && file_read(output, MOST_PREPROCESSED_BYTES, code, &diagnostics))
    return true;
  file->failure =
      diagnostics.list.count ? diagnostics.list.items[0].text : compiler_failure(arena, &command, &result);
  return false;
}

static bool preprocess(const Launch *launch, LaunchedFile *file, Text *code) {
  Command command = compiler_with_flags(launch);
  words_add(launch->arena, &command.words, "-dD", "-x", file->part->language, file->path, NULL);
  return preprocess_to_text(launch, file, command, code);
}

/* On the x87, last bits depend on which values pass through memory. Clang does not print the first macro. */
static bool has_excess_precision(const LaunchedFile *file) {
  const char *method = predefined_macro(file, "__FLT_EVAL_METHOD__");
  return (method && word_matches(method, "2 -1")) ||
         (predefined_macro(file, "__i386__") && !predefined_macro(file, "__SSE2_MATH__"));
}

static void find_obstacles(const Launch *launch, LaunchedFile *file, const Text *code) {
  const char *gcc = predefined_macro(file, "__GNUC__");
  if (launch->line.has_quoted_backslash && gcc && strtol(gcc, NULL, 10) > LAST_KNOWN_QUOTING_GCC)
    file->failure = "this gcc may read a backslash between quotes in a response file otherwise than loopgp";
  if (has_excess_precision(file))
    file->failure = "with excess precision a rewrite could change last bits; try -msse2 -mfpmath=sse";
  file->ignores_openmp =
      !launch->line.has_openmp && !launch->line.has_openmp_simd && !predefined_macro(file, "_OPENMP");
  file->has_openmp_attributes = !launch->line.has_openmp && mentions(code, "omp::");
  file->has_unseen_input = mentions(code, ".incbin") || mentions(code, "\".include") ||
                           mentions(code, ".include ") || may_take_stale_header(launch->arena, file);
}

bool survey_file(const Launch *launch, LaunchedFile *file) {
  Arena *arena = launch->arena;
  Diagnostics diagnostics = {.arena = arena};
  Text original = text_new(arena), code = text_new(arena);
  note_path(arena, file, file->path);
  if (!file_read(file->path, LIMIT_SOURCE_BYTES, &original, &diagnostics) ||
      !preprocess(launch, file, &code)) {
    if (!file->failure) file->failure = diagnostics.list.items[0].text;
    return false;
  }
  if (mentions(&code, "\n#define __cplusplus ")) {
    file->failure = "this compiler reads the file as C++";
    return false;
  }
  file->key = cache_key_new();
  cache_key_add_string(&file->key, file->path);
  cache_key_add(&file->key, code.bytes, code.length);
  file->includes_upward = mentions(&code, "../"); /* as through a -D */
  note_input(arena, file, file->path, original);

  file->bytes = text_new(arena);
  text_add_bytes(&file->bytes, original.bytes, original.length);
  Walk walk = {launch, file, source_new(arena, file->path, original.bytes, original.length)};
  walk.is_harmless = blank_directives(launch, walk.source, &file->bytes);
  for (char *rest = arena_string(arena, code.bytes); rest;) note_line(&walk, strsep(&rest, "\n"));
  /* In a project, the loops of other files may call this one. */
  file->has_loops |= launch->options->input.build_directory != NULL;
  file->has_threadprivate = launch->line.has_openmp && mentions(&code, "omp threadprivate");
  file->has_loops |= file->has_threadprivate;
  find_obstacles(launch, file, &code);
  return true;
}
