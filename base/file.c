#include "base/file.h"

#include "base/table.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, MOST_LINKS = 40, MOST_TEMPORARY_NAMES = 100000 };

bool file_is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

static bool cannot_read(const char *path, int error, Diagnostics *diagnostics) {
  const char *advice = error == ENOENT ? "; check the path" : error == EISDIR ? "; name the files in it" : "";
  diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "cannot-read", "cannot read the file: %s%s",
           strerror(error), advice);
  return false;
}

static bool cannot_write(const char *path, int error, Diagnostics *diagnostics) {
  if (file_is_standard_stream(path))
    diagnose(diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "cannot-write",
             "cannot write to standard output: %s", strerror(error));
  else
    diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "cannot-write", "cannot write the file: %s%s",
             strerror(error), error == ENOENT ? "; create its folder first" : "");
  return false;
}

/* This and the like below return 0 or an errno value. */
static int read_to_end(int descriptor, size_t most_bytes, Text *text) {
  struct stat status;
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > most_bytes)
    return EFBIG;
  char chunk[CHUNK_BYTES];
  for (size_t total = 0; total <= most_bytes;) {
    ssize_t count = read(descriptor, chunk, sizeof chunk);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return count < 0 ? errno : 0;
    text_add_bytes(text, chunk, (size_t)count);
    total += (size_t)count;
  }
  return EFBIG;
}

bool file_read(const char *path, size_t most_bytes, Text *text, Diagnostics *diagnostics) {
  int descriptor = file_is_standard_stream(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return cannot_read(path, errno, diagnostics);
  int error = read_to_end(descriptor, most_bytes, text);
  close(descriptor);
  if (error != EFBIG) return !error || cannot_read(path, error, diagnostics);
  diagnose(diagnostics, SEVERITY_ERROR, path, (Position){0}, "file-too-large",
           "the file is larger than the limit of %zu bytes", most_bytes);
  return false;
}

int file_write_fully(int descriptor, const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = write(descriptor, bytes + done, length - done);
    if (count >= 0)
      done += (size_t)count;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

bool file_is_stream(const char *path) {
  struct stat status;
  return file_is_standard_stream(path) || starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
         starts_with(path, "/proc/") ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static int write_stream(const FileContents *file) {
  if (file_is_standard_stream(file->path)) return file_write_fully(STDOUT_FILENO, file->bytes, file->length);
  int descriptor = open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor < 0) return errno;
  int error = file_write_fully(descriptor, file->bytes, file->length);
  return close(descriptor) != 0 && !error ? errno : error;
}

/* With its final slash. */
static const char *folder_of(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? arena_substring(arena, path, (size_t)(slash - path) + 1) : "./";
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static const char *follow_links(Arena *arena, const char *path) {
  for (int links = 0; links < MOST_LINKS; links++) {
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0) break;
    path = arena_format(arena, "%s%.*s", target[0] == '/' ? "" : folder_of(arena, path), (int)length, target);
  }
  return path;
}

static int obstacle_to_replacing(Arena *arena, const char *target) {
  struct stat status;
  if (stat(target, &status) == 0) {
    if (S_ISDIR(status.st_mode)) return EISDIR;
    /* A rename would replace a read-only file, and so would any write by root. */
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) return EACCES;
    if (access(target, W_OK) != 0) return errno;
  } else if (errno != ENOENT) {
    return errno;
  }
  return access(folder_of(arena, target), W_OK | X_OK) == 0 ? 0 : errno;
}

bool file_check_writable(const char *path, Diagnostics *diagnostics) {
  if (file_is_stream(path)) return true;
  int error = obstacle_to_replacing(diagnostics->arena, follow_links(diagnostics->arena, path));
  return !error || cannot_write(path, error, diagnostics);
}

typedef struct {
  const char *target;
  const char *temporary; /* NULL unless it exists */
} Replacement;

static int create_temporary(Arena *arena, int first_number, Replacement *replacement) {
  const char *folder = folder_of(arena, replacement->target);
  for (int number = first_number; number < first_number + MOST_TEMPORARY_NAMES; number++) {
    const char *name = arena_format(arena, "%s.loopgp-%ld-%d", folder, (long)getpid(), number);
    int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) replacement->temporary = name;
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
  return -1;
}

static int copy_attributes(const char *from, int descriptor) {
  struct stat status;
  if (stat(from, &status) != 0) return 0;
  /* Only root may give a file away; others can at most keep its group. */
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0 &&
      fchown(descriptor, (uid_t)-1, status.st_gid) != 0)
    status.st_mode &= ~(mode_t)(S_ISUID | S_ISGID);
  return fchmod(descriptor, status.st_mode & ALLPERMS) == 0 ? 0 : errno;
}

static int prepare(Arena *arena, const FileContents *file, int number, Replacement *replacement) {
  replacement->target = follow_links(arena, file->path);
  int error = obstacle_to_replacing(arena, replacement->target);
  if (error) return error;
  int descriptor = create_temporary(arena, number, replacement);
  if (descriptor < 0) return errno;
  error = copy_attributes(replacement->target, descriptor);
  if (!error) error = file_write_fully(descriptor, file->bytes, file->length);
  /* Some file systems report a full disk only now. */
  if (!error && fsync(descriptor) != 0 && errno != EINVAL) error = errno;
  return close(descriptor) != 0 && !error ? errno : error;
}

static bool is_unchanged(Arena *arena, const FileContents *file, Diagnostics *diagnostics) {
  Text now = text_new(arena);
  if (file_read(file->path, file->replaced_length, &now, &(Diagnostics){.arena = arena}) &&
      now.length == file->replaced_length && memcmp(now.bytes, file->replaced, now.length) == 0)
    return true;
  diagnose(diagnostics, SEVERITY_ERROR, file->path, (Position){0}, "changed-meanwhile",
           "the file changed while loopgp worked on it, so nothing was written; run loopgp again");
  return false;
}

static bool replace_all(Arena *arena, const FileContents *files, int count, Diagnostics *diagnostics) {
  Replacement *replacements = NEW_ARRAY(arena, Replacement, count);
  bool ok = true;
  for (int k = 0; ok && k < count; k++) {
    int error = file_is_stream(files[k].path) ? 0 : prepare(arena, &files[k], k, &replacements[k]);
    if (error) ok = cannot_write(files[k].path, error, diagnostics);
  }
  for (int k = 0; ok && k < count; k++)
    if (files[k].replaced && replacements[k].temporary) ok = is_unchanged(arena, &files[k], diagnostics);
  for (int k = 0; k < count; k++) {
    if (!replacements[k].temporary) continue;
    if (ok && rename(replacements[k].temporary, replacements[k].target) != 0)
      ok = cannot_write(files[k].path, errno, diagnostics);
    if (!ok) unlink(replacements[k].temporary);
  }
  return ok;
}

bool file_write_all(const FileContents *files, int count, Diagnostics *diagnostics) {
  for (int k = 0; k < count; k++) {
    int error = file_is_stream(files[k].path) ? write_stream(&files[k]) : 0;
    if (error) return cannot_write(files[k].path, error, diagnostics);
  }
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  Arena *scratch = arena_new();
  bool ok = replace_all(scratch, files, count, diagnostics);
  arena_free(scratch);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return ok;
}

bool file_write(const char *path, const char *bytes, size_t length, Diagnostics *diagnostics) {
  return file_write_all(&(FileContents){path, bytes, length}, 1, diagnostics);
}

static bool exist_as_one(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

uint64_t file_hash(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
  if (!file) return 0;
  uint64_t hash = 1;
  char block[1 << 16];
  while (!feof(file) && !ferror(file)) hash = hash_bytes(hash, block, fread(block, 1, sizeof block, file));
  fclose(file);
  return hash;
}

const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool file_is_same(const char *a, const char *b) {
  if (exist_as_one(a, b)) return true;
  const char *name_a = file_name(a), *name_b = file_name(b);
  if (strcmp(name_a, name_b) != 0) return false;
  char folder_a[PATH_MAX], folder_b[PATH_MAX];
  snprintf(folder_a, sizeof folder_a, "%.*s.", (int)(name_a - a), a);
  snprintf(folder_b, sizeof folder_b, "%.*s.", (int)(name_b - b), b);
  return exist_as_one(folder_a, folder_b);
}

const char *file_real_path(Arena *arena, const char *path) {
  char real[PATH_MAX];
  return realpath(path, real) ? arena_string(arena, real) : NULL;
}

const char *file_path_from_here(Arena *arena, const char *path) {
  const char *here = file_real_path(arena, "."), *real = file_real_path(arena, path);
  const char *folder = file_real_path(arena, folder_of(arena, path));
  if (!real && folder) real = arena_format(arena, "%s/%s", folder[1] ? folder : "", file_name(path));
  if (!here || !real) return path;
  const char *prefix = arena_format(arena, "%s/", here[1] ? here : "");
  return starts_with(real, prefix) ? real + strlen(prefix) : path;
}
