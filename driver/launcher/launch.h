/* One run of `loopgp cc`, as the files of the launcher share it. */
#ifndef LOOPGP_DRIVER_LAUNCHER_LAUNCH_H
#define LOOPGP_DRIVER_LAUNCHER_LAUNCH_H

#include "driver/launcher/cache.h"
#include "driver/launcher/command_line.h"
#include "driver/options.h"

typedef struct {
  Arena *arena;
  const Options *options;
  CommandLine line;
  Words contraction;   /* -ffp-contract=off, unless the command has made its own choice */
  const char *scratch; /* a folder; NULL if none could be made */
  Text *messages;
  bool has_probed;
  Words openmp_libraries; /* see openmp_libraries */
} Launch;

/* A C source of the command. */
typedef struct {
  int index; /* among the command's words */
  const char *path;
  const char *failure; /* why the original is compiled, or NULL */

  Text bytes;
  CacheKey key; /* of the file and all that it includes */
  bool is_clang;
  bool mentions_openmp;   /* so -fopenmp would change what it means */
  bool includes_upward;   /* it or one of its headers may name a file through `..` */
  const char *serial_why; /* why it gets no OpenMP, or NULL */

  CacheEntry result;
  bool is_cached;
} LaunchedFile;

/* Each of these three returns false after setting the file's failure. */
/* survey.c: reads the file, and runs the compiler's preprocessor on it. */
bool survey_file(const Launch *launch, LaunchedFile *file);
/* optimize.c: gets the file's result, from the cache or from a search. */
bool optimize_launched_file(Launch *launch, LaunchedFile *file);
/* stand_in.c: writes the new text, and appends the words that compile it as if it were the original. */
bool stand_in_write(Launch *launch, LaunchedFile *file, Words *words);

/* openmp.c: what to add to a link for the OpenMP runtime; empty if the compiler has none for this target. */
Words openmp_libraries(Launch *launch);

#endif
