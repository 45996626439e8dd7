/* Reading whole files, and writing them so that a failure damages nothing. The path "-" stands for standard
   input or output. Each function returns false after an error. */
#ifndef LOOPGP_BASE_FILE_H
#define LOOPGP_BASE_FILE_H

#include "base/diagnostic.h"
#include "base/text.h"

typedef struct {
  const char *path;
  const char *bytes;
  size_t length;
  const char *replaced; /* if not NULL, what the file must still hold */
  size_t replaced_length;
} FileContents;

/* Appends the file to `text`; one of more than `most_bytes` is an error. */
bool file_read(const char *path, size_t most_bytes, Text *text, Diagnostics *diagnostics);
/* Finds early most of what would make writing fail. */
bool file_check_writable(const char *path, Diagnostics *diagnostics);
/* Writes a temporary file beside each target, and renames them once all are complete; signals wait meanwhile.
   Follows symbolic links and keeps a file's mode. Devices and pipes are written directly, first. */
bool file_write_all(const FileContents *files, int count, Diagnostics *diagnostics);
bool file_write(const char *path, const char *bytes, size_t length, Diagnostics *diagnostics);
/* Returns 0, or an errno. */
int file_write_fully(int descriptor, const char *bytes, size_t length);

/* Of its contents; 0 for what is no readable regular file. */
uint64_t file_hash(const char *path);

/* Absolute and without links; NULL if there is no such file. */
const char *file_real_path(Arena *arena, const char *path);
/* For a file under the working directory, its path from there without links, `.` or `..`; else `path`. */
const char *file_path_from_here(Arena *arena, const char *path);
/* A device, a pipe, or a name for a descriptor that is already open. */
bool file_is_stream(const char *path);
/* The path without its folders. */
const char *file_name(const char *path);
bool file_is_standard_stream(const char *path);
/* Whether both paths lead to one file, or would once it is written. */
bool file_is_same(const char *a, const char *b);

#endif
