/* Flags from compile_commands.json, as clang's own tools read it. */
#include "base/file.h"
#include "base/limits.h"
#include "base/process.h"
#include "parser/cursor.h"
#include "parser/isolate.h"
#include "parser/parser.h"

#include <clang-c/CXCompilationDatabase.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DATABASE_NAME "compile_commands.json"

enum { MEGABYTE = 1 << 20, READING_SECONDS = 30 };

typedef struct {
  const char *build_directory, *path; /* both absolute; without a path, it asks for all C files */
  const char *folder;                 /* that libclang finds the database in */
} Query;

typedef struct {
  bool is_readable, is_found;
  CompileFlags flags;
  Words files;
} Answer;

static const char *resolved(Arena *arena, const char *directory, const char *path) {
  if (*path != '/') path = arena_format(arena, "%s/%s", directory, path);
  const char *real = file_real_path(arena, path);
  return real ? real : arena_string(arena, path);
}

/* libclang puts the target that the compiler's name gives, as in aarch64-linux-gnu-gcc, among the flags. That
   compiler would refuse it. */
static CompileFlags flags_of(Arena *arena, CXCompileCommand command, const char *directory) {
  static const char TARGET[] = "--target=";
  const char *compiler = file_name(string_take(arena, clang_CompileCommand_getArg(command, 0)));
  const char *target = NULL;
  Words words = {0};
  for (unsigned a = 1; a < clang_CompileCommand_getNumArgs(command); a++) {
    const char *word = string_take(arena, clang_CompileCommand_getArg(command, a));
    if (starts_with(word, TARGET) && starts_with(compiler, word + strlen(TARGET)))
      target = word + strlen(TARGET);
    else if (!starts_with(word, "--driver-mode="))
      PUSH(arena, words, word);
  }
  return (CompileFlags){words.items, words.count, arena_string(arena, directory), .target = target,
                        .compiler = arena_string(arena, compiler)};
}

/* A file may have several commands. */
static void list_file(Arena *shared, Arena *scratch, Table *seen, const char *file, Words *files) {
  const char *extension = strrchr(file, '.');
  if (!extension || strcmp(extension, ".c") != 0 || table_get(seen, hash_string(file))) return;
  table_put(scratch, seen, hash_string(file), file);
  PUSH(shared, *files, arena_string(shared, file));
}

/* Runs in a process of its own, since libclang prints its errors. Asked for one file, it would invent a
   command where it has none. */
static const void *look_up(Arena *shared, const void *input) {
  const Query *query = input;
  Answer *answer = NEW(shared, Answer);
  clang_createIndex(0, 0); /* which registers the targets */
  if (chdir(query->build_directory) != 0) return answer;
  CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(query->folder, NULL);
  answer->is_readable = database != NULL;
  CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
  Arena *scratch = arena_new();
  Table seen = {0};
  for (unsigned c = 0; c < clang_CompileCommands_getSize(commands) && !answer->is_found; c++) {
    CXCompileCommand command = clang_CompileCommands_getCommand(commands, c);
    const char *directory = resolved(scratch, query->build_directory,
                                     string_take(scratch, clang_CompileCommand_getDirectory(command)));
    const char *file =
        resolved(scratch, directory, string_take(scratch, clang_CompileCommand_getFilename(command)));
    if (!query->path) list_file(shared, scratch, &seen, file, &answer->files);
    answer->is_found =
        query->path && strcmp(file, query->path) == 0 && clang_CompileCommand_getNumArgs(command);
    if (answer->is_found) answer->flags = flags_of(shared, command, directory);
  }
  return answer;
}

/* libclang prefers a compile_flags.txt beside the database, so then it is shown the database alone. */
static const char *folder_for_clang(Arena *arena, const char *build_directory) {
  if (access(arena_format(arena, "%s/compile_flags.txt", build_directory), F_OK) != 0) return build_directory;
  const char *scratch = scratch_folder_new(arena);
  bool is_linked = scratch && symlink(arena_format(arena, "%s/" DATABASE_NAME, build_directory),
                                      arena_format(arena, "%s/" DATABASE_NAME, scratch)) == 0;
  return is_linked ? scratch : build_directory;
}

static const Answer *ask(Arena *arena, const char *build_directory, const char *path) {
  const char *here = resolved(arena, ".", ".");
  Query query = {resolved(arena, here, build_directory), path ? resolved(arena, here, path) : NULL};
  query.folder = folder_for_clang(arena, query.build_directory);
  Allowance allowance = {(size_t)4 * LIMIT_SOURCE_BYTES, (size_t)LIMIT_PARSE_MEGABYTES * MEGABYTE,
                         READING_SECONDS};
  const void *answer = NULL;
  return isolate(arena, allowance, look_up, &query, &answer) == ISOLATE_DONE ? answer : NEW(arena, Answer);
}

/* Returns NULL after an error. */
static const Answer *read_database(Arena *arena, const char *build_directory, const char *path,
                                   Diagnostics *diagnostics) {
  const char *database = arena_format(arena, "%s/" DATABASE_NAME, build_directory);
  if (access(database, R_OK) != 0) {
    diagnose(diagnostics, SEVERITY_ERROR, database, (Position){0}, "bad-database",
             "cannot open this file; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    return NULL;
  }
  const Answer *answer = ask(arena, build_directory, path);
  if (answer->is_readable) return answer;
  diagnose(diagnostics, SEVERITY_ERROR, database, (Position){0}, "bad-database",
           "not a list of compile commands; generate it again, or see what clang-check -p says of it");
  return NULL;
}

bool compile_flags_from_database(Arena *arena, const char *build_directory, const char *path,
                                 CompileFlags *flags, Diagnostics *diagnostics) {
  const Answer *answer = read_database(arena, build_directory, path, diagnostics);
  if (!answer) return false;
  if (answer->is_found)
    *flags = answer->flags;
  else
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "not-in-database",
             "%s/" DATABASE_NAME " has no command for this file; leave out -p and pass its flags after --",
             build_directory);
  return answer->is_found;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Words files_in_database(Arena *arena, const char *build_directory, Diagnostics *diagnostics) {
  const Answer *answer = read_database(arena, build_directory, NULL, diagnostics);
  Words files = {0};
  for (int k = 0; answer && k < answer->files.count; k++)
    PUSH(arena, files, file_path_from_here(arena, answer->files.items[k]));
  if (files.count)
    qsort(files.items, (size_t)files.count, sizeof *files.items, compare_paths);
  else if (answer)
    diagnose(diagnostics, SEVERITY_ERROR, arena_format(arena, "%s/" DATABASE_NAME, build_directory),
             (Position){0}, "bad-database", "it lists no C file");
  return files;
}
