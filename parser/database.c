/* Flags from compile_commands.json. */
#include "parser/flags.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *resolved(Arena *arena, const char *directory, const char *path) {
  if (directory && path[0] != '/') path = arena_format(arena, "%s/%s", directory, path);
  char *real = realpath(path, NULL);
  path = arena_string(arena, real ? real : path);
  free(real);
  return path;
}

static const char *member(const json_t *entry, const char *key) {
  return json_string_value(json_object_get(entry, key));
}

static Arguments command_of(Arena *arena, const json_t *entry) {
  const json_t *list = json_object_get(entry, "arguments");
  if (!json_is_array(list))
    return arguments_split(arena, member(entry, "command") ? member(entry, "command") : "");
  Arguments arguments = {0};
  for (size_t a = 0; a < json_array_size(list); a++) {
    const char *argument = json_string_value(json_array_get(list, a));
    if (argument) PUSH(arena, arguments, arena_string(arena, argument));
  }
  return arguments;
}

static bool find_entry(Arena *arena, const json_t *entries, const char *build_directory, const char *path,
                       CompileFlags *flags) {
  const char *wanted = resolved(arena, NULL, path);
  for (size_t e = 0; e < json_array_size(entries); e++) {
    const json_t *entry = json_array_get(entries, e);
    const char *file = member(entry, "file"), *directory = member(entry, "directory");
    if (!file) continue;
    directory = resolved(arena, build_directory, directory ? directory : ".");
    if (strcmp(resolved(arena, directory, file), wanted) != 0) continue;
    Arguments command = command_of(arena, entry);
    if (!command.count) continue;
    *flags = (CompileFlags){command.items + 1, command.count - 1, directory};
    return true;
  }
  return false;
}

bool compile_flags_from_database(Arena *arena, const char *build_directory, const char *path,
                                 CompileFlags *flags, Diagnostics *diagnostics) {
  const char *database = arena_format(arena, "%s/compile_commands.json", build_directory);
  json_error_t error;
  json_t *entries = json_load_file(database, 0, &error);
  bool is_found = json_is_array(entries) && find_entry(arena, entries, build_directory, path, flags);
  if (!entries && json_error_code(&error) == json_error_cannot_open_file)
    diagnose(diagnostics, SEVERITY_ERROR, database, (Position){0}, "bad-database",
             "cannot open this file; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  else if (!json_is_array(entries))
    diagnose(diagnostics, SEVERITY_ERROR, database,
             entries ? (Position){0} : (Position){error.line, error.column}, "bad-database",
             "not a list of compile commands%s%s; generate it again", entries ? "" : ": ",
             entries ? "" : error.text);
  else if (!is_found)
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "not-in-database",
             "%s has no command for this file; leave out -p and pass its flags after --", database);
  json_decref(entries);
  return is_found;
}
