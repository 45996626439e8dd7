#include "apps/lsp/project.h"

#include "base/file.h"
#include "base/limits.h"
#include "report/report.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Asking for each one reads the database again. */
enum { MOST_NEIGHBOURS = 4 };

typedef struct {
  Arena *arena;
  const char *path;
  CompileFlags flags;
  const char *build_directory;
} Lookup;

/* The root folder is the empty string. */
static const char *folder_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? arena_substring(arena, path, (size_t)(slash - path)) : NULL;
}

/* In the order of their names. */
static Strings paths_matching(Arena *arena, const char *folder, const char *pattern) {
  Strings paths = {0};
  struct dirent **entries = NULL;
  int count = scandir(*folder ? folder : "/", &entries, NULL, alphasort);
  for (int k = 0; k < count; k++) {
    if (fnmatch(pattern, entries[k]->d_name, FNM_PERIOD) == 0)
      PUSH(arena, paths, arena_format(arena, "%s/%s", folder, entries[k]->d_name));
    free(entries[k]);
  }
  free(entries);
  return paths;
}

static bool database_lists(Lookup *lookup, const char *directory, const char *path) {
  Diagnostics ignored = {.arena = lookup->arena};
  return compile_flags_from_database(lookup->arena, directory, path, &lookup->flags, &ignored);
}

/* A header, or a file that the build does not know yet, borrows the flags of a file beside it. */
static bool try_database(Lookup *lookup, const char *directory) {
  if (access(arena_format(lookup->arena, "%s/compile_commands.json", directory), R_OK) != 0) return false;
  if (database_lists(lookup, directory, lookup->path)) {
    lookup->build_directory = directory;
    return true;
  }
  const char *folder = folder_of(lookup->arena, lookup->path);
  Strings neighbours = folder ? paths_matching(lookup->arena, folder, "*.c") : (Strings){0};
  for (int k = 0; k < neighbours.count && k < MOST_NEIGHBOURS; k++)
    if (database_lists(lookup, directory, neighbours.items[k])) return true;
  return false;
}

/* As for clangd, each line is one argument. */
static bool try_flags_file(Lookup *lookup, const char *folder) {
  Text text = text_new(lookup->arena);
  Diagnostics ignored = {.arena = lookup->arena};
  if (!file_read(arena_format(lookup->arena, "%s/compile_flags.txt", folder), LIMIT_SOURCE_BYTES, &text,
                 &ignored))
    return false;
  Strings flags = {0};
  for (char *rest = text.bytes; rest;) {
    const char *line = strsep(&rest, "\r\n");
    if (*line) PUSH(lookup->arena, flags, line);
  }
  lookup->flags = (CompileFlags){flags.items, flags.count, *folder ? folder : "/"};
  return true;
}

static bool try_folder(Lookup *lookup, const char *folder) {
  if (try_database(lookup, folder)) return true;
  Strings builds = paths_matching(lookup->arena, folder, "build*");
  for (int k = 0; k < builds.count; k++)
    if (try_database(lookup, builds.items[k])) return true;
  return try_flags_file(lookup, folder);
}

static void find_flags(Lookup *lookup, const Options *options) {
  if (options->input.build_directory && try_database(lookup, options->input.build_directory)) return;
  const char *folder = folder_of(lookup->arena, lookup->path);
  while (folder && !try_folder(lookup, folder)) folder = folder_of(lookup->arena, folder);
}

static const char *first_error(Arena *arena, const Diagnostics *diagnostics) {
  Text text = text_new(arena);
  for (int k = 0; k < diagnostics->list.count && !text.length; k++)
    if (diagnostics->list.items[k].severity == SEVERITY_ERROR)
      report_diagnostic(&text, &diagnostics->list.items[k]);
  return arena_substring(arena, text.bytes, strcspn(text.bytes, "\n"));
}

Parsed project_parse(Arena *arena, const Options *options, const Source *source) {
  if (source->length > LIMIT_SOURCE_BYTES)
    return (Parsed){.error = arena_format(arena, "it is larger than %d bytes", LIMIT_SOURCE_BYTES)};
  Lookup lookup = {arena, source->path};
  find_flags(&lookup, options);
  Strings all = {0};
  for (int k = 0; k < lookup.flags.flag_count; k++) PUSH(arena, all, lookup.flags.flags[k]);
  for (int k = 0; k < options->input.flags.count; k++) PUSH(arena, all, options->input.flags.items[k]);
  Diagnostics diagnostics = {.arena = arena};
  lookup.flags.flags = all.items;
  lookup.flags.flag_count = all.count;
  CompileFlags flags = lookup.flags;
  add_recommended_machine(arena, options, &flags);
  const Unit *unit = parse_originals(arena, source, flags, options->output.force, &diagnostics);
  return (Parsed){unit, unit ? NULL : first_error(arena, &diagnostics), lookup.flags, lookup.build_directory};
}
