/* One run of `loopgp cc`, as the files of the launcher share it. */
#ifndef LOOPGP_APPS_LAUNCHER_LAUNCH_H
#define LOOPGP_APPS_LAUNCHER_LAUNCH_H

#include "apps/launcher/cache.h"
#include "apps/launcher/command_line.h"
#include "driver/options.h"
#include "driver/outcome.h"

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

typedef struct {
  const char *path;
  Text text;
} SeenFile;

/* A C source of the command. */
typedef struct {
  int index; /* among the command's words */
  const char *path;
  const char *failure; /* why the original is compiled, or NULL */

  Text bytes, preprocessed;
  LIST(SeenFile) inputs; /* it and its own headers */
  CacheKey key;          /* of the file and all that it includes */
  bool is_clang;
  bool mentions_openmp;   /* so -fopenmp would change what it means */
  bool includes_upward;   /* it or one of its headers may name a file through `..` */
  const char *serial_why; /* why it gets no OpenMP, or NULL */

  CacheEntry result;
  bool is_cached;
} LaunchedFile;

/* Each of these three returns false after setting the file's failure. A survey may also set it and succeed.
 */
/* survey.c: reads the file, and runs the compiler's preprocessor on it. */
bool survey_file(const Launch *launch, LaunchedFile *file);
/* optimize.c: gets the file's result, from the cache or from a search. */
bool optimize_launched_file(Launch *launch, LaunchedFile *file);
/* stand_in.c: writes the new text, and appends the words that compile it as if it were the original. */
bool stand_in_write(Launch *launch, LaunchedFile *file, Words *words);

/* survey.c: whether the file or one of its own headers has changed since the survey. */
bool file_was_edited(Arena *arena, const LaunchedFile *file);
/* survey.c: the file that a line such as `# 1 "name.h" 1 3` of the preprocessor's names; else no path. */
typedef struct {
  const char *path;
  bool enters, is_system;
} LineMarker;
LineMarker line_marker_read(Arena *arena, const char *line);

/* macros.c: why the rewrites may mean something else to the compiler than they did to loopgp, or NULL. */
const char *macro_obstacle(Arena *arena, const LaunchedFile *file, const Outcome *outcome);

/* openmp.c: what to add to a link for the OpenMP runtime; empty if the compiler has none for this target. */
Words openmp_libraries(Launch *launch);

#endif
