/* The rewritten file, among symbolic links to all that stands around the original. So every #include finds
   what it found before, which no search path could promise: that would also serve the other headers. */
#include "apps/launcher/launch.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* `folder` is absolute and ends in a slash. Names that the mirror already has are left alone. */
static bool link_entries(Arena *arena, const char *mirror, const char *folder) {
  DIR *entries = opendir(folder);
  if (!entries) return false;
  bool ok = true;
  for (const struct dirent *entry; ok && (entry = readdir(entries));) {
    const char *target = arena_format(arena, "%s%s", folder, entry->d_name);
    ok = symlink(target, arena_format(arena, "%s%s", mirror, target)) == 0 || errno == EEXIST;
  }
  closedir(entries);
  return ok;
}

static bool link_surroundings(Arena *arena, const char *mirror, const char *folder, bool also_above) {
  for (const char *slash = folder; also_above && slash[1]; slash = strchr(slash + 1, '/'))
    if (!link_entries(arena, mirror, arena_substring(arena, folder, (size_t)(slash - folder) + 1)))
      return false;
  return link_entries(arena, mirror, folder);
}

static bool write_text(Arena *arena, const LaunchedFile *file, const char *path) {
  Text text = text_new(arena);
  text_add(&text, "#line 1 \"");
  for (const char *c = file->path; *c; c++)
    if ((unsigned char)*c < ' ' || strchr("\"\\?", *c))
      text_format(&text, "\\%03o", (unsigned char)*c);
    else
      text_add_char(&text, *c);
  text_add(&text, "\"\n");
  size_t mark = strlen(BYTE_ORDER_MARK);
  if (strncmp(file->result.text.bytes, BYTE_ORDER_MARK, mark) != 0) mark = 0;
  text_add_bytes(&text, file->result.text.bytes + mark, file->result.text.length - mark);
  struct stat original; /* whose date is __TIMESTAMP__ */
  return file_write(path, text.bytes, text.length, &(Diagnostics){.arena = arena}) &&
         stat(file->path, &original) == 0 &&
         utimensat(AT_FDCWD, path, (struct timespec[]){original.st_atim, original.st_mtim}, 0) == 0;
}

/* What the command's own -f`kind`-prefix-map and -ffile-prefix-map make of `path`: maps do not compose. */
static const char *as_mapped(const Launch *launch, const char *kind, const char *path) {
  const char *options[] = {"-ffile-prefix-map=", arena_format(launch->arena, "-f%s-prefix-map=", kind)};
  for (int w = launch->line.parts.count - 1; w >= 0; w--)
    for (int o = 0; o < COUNT_OF(options); o++) {
      const char *word = launch->line.parts.items[w].flag.text;
      if (strncmp(word, options[o], strlen(options[o])) != 0) continue;
      const char *old = word + strlen(options[o]), *equals = strrchr(old, '=');
      if (equals && strncmp(path, old, (size_t)(equals - old)) == 0)
        return arena_format(launch->arena, "%s%s", equals + 1, path + (equals - old));
    }
  return path;
}

/* gcc prefers a -ffile-prefix-map to any -fmacro-prefix-map, and else the last that matches. */
static void add_map(const Launch *launch, Words *words, const char *from, const char *to) {
  Arena *arena = launch->arena;
  words_add(arena, words,
            arena_format(arena, "-ffile-prefix-map=%s=%s", from, as_mapped(launch, "macro", to)),
            arena_format(arena, "-fdebug-prefix-map=%s=%s", from, as_mapped(launch, "debug", to)), NULL);
}

/* Any prefix map makes clang drop the `./` from __FILE__, unless it is told not to. */
static void keep_spelling_of_paths(const Launch *launch, const LaunchedFile *file, Words *words) {
  enum { FIRST_TIDYING_CLANG = 15 };
  const char *version = predefined_macro(file, "__clang_major__");
  if (!version || strtol(version, NULL, 10) < FIRST_TIDYING_CLANG) return;
  for (int w = 0; w < launch->line.parts.count; w++)
    if (word_matches(launch->line.parts.items[w].flag.text,
                     "-ffile-prefix-map=* -fmacro-prefix-map=* -f*file-reproducible"))
      return;
  PUSH(launch->arena, *words, "-fno-file-reproducible");
}

/* The path that the compiler is given gets into the object under -flto and the sanitizers, whatever the
   prefix maps say. So it is the same in every run, and differs between files. */
bool stand_in_write(const Launch *launch, LaunchedFile *file, Command *command) {
  Arena *arena = launch->arena;
  const char *name = file_name(file->path);
  const char *spelled = arena_substring(arena, file->path, (size_t)(name - file->path));
  const char *real = file_real_path(arena, *spelled ? spelled : ".");
  const char *folder = real ? arena_format(arena, "%s%s", real, real[1] ? "/" : "") : NULL;
  command->lent_folder =
      arena_format(arena, "%s/%td", launch->scratch, file->part - launch->line.parts.items);
  const char *mirror = arena_format(arena, "%s/root", command->lent_folder);
  const char *path = folder ? arena_format(arena, "%s%s%s", mirror, folder, name) : NULL;
  const char *alias = arena_format(arena, "%016" PRIx64, hash_string(file->path));
  if (path) make_parent_folders(arena, path);
  /* The text comes first: written later, it would go through a link to the original. */
  if (!path || !write_text(arena, file, path) ||
      !link_surroundings(arena, mirror, folder, file->includes_upward) ||
      symlink(arena_format(arena, "%s%s", mirror, folder),
              arena_format(arena, "%s/%s", command->lent_folder, alias)) != 0) {
    file->failure = arena_format(arena, "cannot set up the rewritten file: %s", strerror(errno));
    return false;
  }
  const char *seen_folder = arena_format(arena, LENT_FOLDER "/%s/", alias);
  const char *seen_path = arena_format(arena, "%s%s", seen_folder, name);
  add_map(launch, &command->words, seen_folder,
          predefined_macro(file, "__clang__") && !*spelled ? "./" : spelled);
  add_map(launch, &command->words, seen_path, file->path);
  keep_spelling_of_paths(launch, file, &command->words);
  words_add(arena, &command->words, "-xc", seen_path, NULL);
  return true;
}
