#include "parser/parser.h"

#include "base/file.h"
#include "base/limits.h"
#include "parser/compilers.h"
#include "parser/convert.h"
#include "parser/isolate.h"
#include "parser/modes.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  MEGABYTE = 1 << 20,
  BYTES_PER_EXTRA_SECOND = 100000,
  BINARY_SAMPLE_BYTES = 4096,
  BINARY_LEAST_CONTROLS = 16,
  BINARY_ONE_IN = 16,
  RESULT_BASE_BYTES = 128 * MEGABYTE,
  RESULT_BYTES_PER_BYTE = 256,
  RESULT_MOST_BYTES = 700 * MEGABYTE
};

typedef struct {
  const Source *source;
  const char *path; /* that clang knows the source by */
  Arguments arguments;
  CompileModes modes;
} Request;

typedef struct {
  const Unit *unit;
  Diagnostics diagnostics;
} Reply;

static bool is_binary(const Source *source) {
  uint32_t sample = source->length < BINARY_SAMPLE_BYTES ? source->length : BINARY_SAMPLE_BYTES, controls = 0;
  for (uint32_t at = 0; at < sample; at++) {
    unsigned char c = (unsigned char)source->bytes[at];
    controls += c < ' ' && (c < '\t' || c > '\r');
  }
  return controls >= BINARY_LEAST_CONTROLS && controls > sample / BINARY_ONE_IN;
}

static void report(Arena *scratch, const Request *request, CXDiagnostic diagnostic,
                   Diagnostics *diagnostics) {
  const char *text = string_take(scratch, clang_getDiagnosticSpelling(diagnostic));
  CXFile file;
  unsigned line, column, offset;
  clang_getFileLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, &column, &offset);
  const char *path = file ? string_take(scratch, clang_getFileName(file)) : NULL;
  Position position = file ? (Position){(int)line, (int)column} : (Position){0};
  if (path && !strcmp(path, request->path)) {
    path = request->source->path;
    position = source_position(request->source, offset);
  }
  const char *name = "syntax-error", *advice = "";
  if (strstr(text, "file not found")) {
    name = "missing-header";
    advice = strstr(text, "'omp.h'")
                 ? "; install clang's OpenMP headers (on Debian, libomp-19-dev)"
                 : "; name its folder with -I, or take the build's flags with -p BUILD_DIR";
  } else if (strstr(text, "too many errors")) {
    return;
  } else if (strstr(text, "nesting level") || strstr(text, "source locations")) {
    name = "limit";
  } else if (!file) {
    name = "bad-flag";
    advice = "; check the compiler flags";
  } else if (!diagnostics->error_count) {
    advice = "; if the file compiles, pass its -D, -I and -std= flags, or -p BUILD_DIR";
  }
  diagnose(diagnostics, SEVERITY_ERROR, path, position, name, "%s%s", text, advice);
}

/* Returns NULL after an error. */
static CXTranslationUnit translate(Arena *scratch, const Request *request, Arguments arguments,
                                   UnsavedFiles copies, Diagnostics *diagnostics) {
  CXIndex index = clang_createIndex(0, 0);
  clang_toggleCrashRecovery(0);
  if (!copies.count || strcmp(copies.items[0].Filename, request->path) != 0)
    PUSH(scratch, copies,
         (struct CXUnsavedFile){request->path, request->source->bytes, request->source->length});
  CXTranslationUnit translation =
      clang_parseTranslationUnit(index, request->path, arguments.items, arguments.count, copies.items,
                                 (unsigned)copies.count, CXTranslationUnit_DetailedPreprocessingRecord);
  if (!translation) {
    diagnose(diagnostics, SEVERITY_ERROR, request->source->path, (Position){0}, "bad-flag",
             "libclang refuses the compiler flags; check -std= and --target");
    return NULL;
  }
  for (unsigned d = 0, count = clang_getNumDiagnostics(translation); d < count; d++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(translation, d);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
      report(scratch, request, diagnostic, diagnostics);
  }
  return diagnostics->error_count ? NULL : translation;
}

static bool first_error_is(const Diagnostics *diagnostics, const char *name) {
  return !strcmp(diagnostics->list.items[0].name, name);
}

/* Makes up for flags and headers that only gcc has, and leaves the flags that worked in `*arguments`. */
static CXTranslationUnit translate_leniently(Arena *scratch, const Request *request, Arguments *arguments,
                                             Diagnostics *diagnostics) {
  const UnsavedFiles none = {0};
  CXTranslationUnit translation = translate(scratch, request, *arguments, none, diagnostics);
  if (!translation && first_error_is(diagnostics, "bad-flag")) {
    *diagnostics = (Diagnostics){diagnostics->arena};
    *arguments = arguments_without_tuning(scratch, *arguments);
    translation = translate(scratch, request, *arguments, none, diagnostics);
  }
  if (!translation && first_error_is(diagnostics, "missing-header")) {
    *arguments = arguments_with_gcc_headers(scratch, *arguments);
    translation = translate(scratch, request, *arguments, none, &(Diagnostics){scratch});
  }
  return translation;
}

/* Takes the branches that the build will take, where libclang can read them. Any other view is as safe, but
   its fast paths may be left out of that build. */
static CXTranslationUnit translate_as_built(Arena *scratch, const Request *request,
                                            Diagnostics *diagnostics) {
  const char *gcc_version;
  Arguments given = compilers_take_version(scratch, request->arguments, &gcc_version);
  Arguments arguments = compilers_with_openmp(scratch, given, gcc_version);
  bool adds_openmp = arguments.count > given.count;
  CXTranslationUnit translation = translate_leniently(scratch, request, &arguments, diagnostics);
  if (!translation && adds_openmp) {
    arguments = given;
    translation = translate_leniently(scratch, request, &arguments, &(Diagnostics){scratch});
  }
  if (!translation) return NULL;
  *diagnostics = (Diagnostics){diagnostics->arena};
  UnsavedFiles copies = gcc_version ? compilers_respelled_files(scratch, translation) : (UnsavedFiles){0};
  if (!copies.count) return translation;
  CXTranslationUnit as_gcc = translate(scratch, request, compilers_as_gcc(scratch, arguments, gcc_version),
                                       copies, &(Diagnostics){scratch});
  if (as_gcc) clang_disposeTranslationUnit(translation);
  return as_gcc ? as_gcc : translation;
}

/* Runs in a process of its own, whose end releases libclang's memory and the scratch arena. */
static const void *parse_in_child(Arena *shared, const void *input) {
  const Request *request = input;
  Arena *scratch = arena_new();
  Reply *reply = COPY(shared, Reply, &(Reply){.diagnostics = {shared}});
  CXTranslationUnit translation = translate_as_built(scratch, request, &reply->diagnostics);
  if (!translation) return reply;

  Unit *unit = COPY(shared, Unit, (&(Unit){request->source, .modes = request->modes}));
  Notes notes = {shared, unit};
  Cursors top_level = cursor_children(scratch, clang_getTranslationUnitCursor(translation));
  const Preprocessed *preprocessed = preprocess(scratch, translation, top_level, request->arguments, &notes);
  convert_unit(
      &(Converter){shared, scratch, &reply->diagnostics, preprocessed, &preprocessed->stream, &notes},
      top_level);
  notes_finish(&notes);
  reply->unit = unit;
  return reply;
}

/* Absolute where the flags have a directory of their own, and never mistaken for a flag. */
static const char *path_for_clang(Arena *arena, const char *path, const char *directory) {
  if (path[0] == '/') return path;
  if (file_is_standard_stream(path) || !path[0]) path = "<stdin>";
  if (!directory) return path[0] == '-' || path[0] == '@' ? arena_format(arena, "./%s", path) : path;
  char *current = getcwd(NULL, 0);
  path = arena_format(arena, "%s/%s", current ? current : ".", path);
  free(current);
  return path;
}

static Allowance allowance_for(const Source *source) {
  size_t result_bytes = RESULT_BASE_BYTES + (size_t)RESULT_BYTES_PER_BYTE * source->length;
  return (Allowance){result_bytes < RESULT_MOST_BYTES ? result_bytes : RESULT_MOST_BYTES,
                     (size_t)LIMIT_PARSE_MEGABYTES * MEGABYTE,
                     LIMIT_PARSE_SECONDS + (int)(source->length / BYTES_PER_EXTRA_SECOND)};
}

static const Unit *refuse(const Source *source, Diagnostics *diagnostics, const char *name,
                          const char *text) {
  diagnose(diagnostics, SEVERITY_ERROR, source->path, (Position){0}, name, "%s", text);
  return NULL;
}

const Unit *parse_unit(Arena *arena, const Source *source, CompileFlags flags, Diagnostics *diagnostics) {
  if (source->length > LIMIT_SOURCE_BYTES)
    return refuse(source, diagnostics, "limit",
                  arena_format(arena, "the file is larger than %d MB; move its loops to a smaller one",
                               LIMIT_SOURCE_BYTES / MEGABYTE));
  if (is_binary(source))
    return refuse(source, diagnostics, "binary-file",
                  "this is not C source, but binary data or UTF-16; if it is text, save it as UTF-8");
  Request request = {source, path_for_clang(arena, source->path, flags.directory)};
  if (!arguments_for_clang(arena, flags, &request.arguments, diagnostics)) return NULL;
  Arguments all = {0};
  if (!arguments_flatten(arena, flags, &all, diagnostics)) return NULL;
  request.modes = modes_from_flags(arena, all);
  request.modes.ignores_openmp = flags.ignores_openmp;

  const void *result = NULL;
  switch (isolate(arena, allowance_for(source), parse_in_child, &request, &result)) {
  case ISOLATE_DONE: break;
  case ISOLATE_CANNOT_START:
    return refuse(source, diagnostics, "limit",
                  arena_format(arena, "cannot start the parser: %s", strerror(errno)));
  case ISOLATE_TOO_SLOW:
    return refuse(source, diagnostics, "limit",
                  "parsing takes too long; look for macros or includes that multiply");
  case ISOLATE_DIED:
    return refuse(
        source, diagnostics, "limit",
        "the parser crashed or ran out of memory; look for extreme nesting, a very long expression, or "
        "macros that multiply");
  }
  const Reply *reply = result;
  for (int d = 0; d < reply->diagnostics.list.count; d++) {
    const Diagnostic *entry = &reply->diagnostics.list.items[d];
    diagnose(diagnostics, entry->severity, entry->path, entry->position, entry->name, "%s", entry->text);
  }
  return reply->unit;
}
