/* One run of `loopgp cc`, as the files of the launcher share it. */
#ifndef LOOPGP_APPS_LAUNCHER_LAUNCH_H
#define LOOPGP_APPS_LAUNCHER_LAUNCH_H

#include "apps/launcher/cache.h"
#include "apps/launcher/command_line.h"
#include "base/process.h"
#include "base/table.h"
#include "driver/options.h"
#include "driver/outcome.h"

/* What a link needs for threads. Both are empty if the compiler has no OpenMP runtime for this target. */
typedef struct {
  Words runtime; /* with the folders to find it in */
  Words support; /* what the compiler's threaded code and loopgp's helpers may call */
} ThreadLibraries;

typedef struct {
  Arena *arena;
  const Options *options;
  CommandLine line;
  Words contraction;   /* -ffp-contract=off, unless the command has made its own choice */
  const char *scratch; /* a folder; NULL if none could be made */
  CacheFolder cache;
  Text *messages;
  const ThreadLibraries *libraries; /* NULL until thread_libraries has looked */
} Launch;

typedef struct {
  const char *path;
  Text text;
} SeenFile;

/* A C source of the command. */
typedef struct {
  const CommandPart *part;
  const char *path;
  const char *failure; /* why the original is compiled, or NULL */

  Text bytes;       /* as loopgp gets them: with blanks for the OpenMP directives that are switched off */
  Table predefined; /* see predefined_macro */
  LIST(SeenFile) inputs; /* it and its own headers */
  Words all_paths;       /* of those, and of the system's headers */
  CacheKey stamps;       /* their sizes and dates */
  CacheKey key;          /* of the file and all that it includes */
  bool has_loops;        /* or else something that the loops of other files must know of */
  bool has_threadprivate;
  bool has_hidden_openmp;     /* a directive that is switched off, and could not be blanked */
  bool has_openmp_attributes; /* that are switched off */
  bool ignores_openmp;        /* no flag and no wrapper switches any of its directives on */
  bool has_unseen_input;      /* so the key does not tell what the object holds */
  bool includes_upward;       /* it or one of its headers may name a file through `..` */
  const char *serial_why;     /* why it gets no OpenMP, or NULL */

  Machine machine;
  CacheEntry result;
  bool is_cached;
  const char *object; /* that a link takes in its place, or NULL */
} LaunchedFile;

/* survey.c */
/* Reads the file, and runs the compiler's preprocessor on it. Returns false after setting the file's failure;
   it may also set that and succeed. */
bool survey_file(const Launch *launch, LaunchedFile *file);
/* Runs a command that names its input, with -E. Returns false after setting the file's failure. */
bool preprocess_to_text(const Launch *launch, LaunchedFile *file, Command command, Text *code);
/* The text of a macro that the compiler or its flags define, or NULL. */
const char *predefined_macro(const LaunchedFile *file, const char *name);
/* Whether the text of the file or of one of its own headers has changed since the survey. */
bool file_was_edited(Arena *arena, const LaunchedFile *file);
/* Whether it or any header may have been. */
bool file_was_touched(const LaunchedFile *file);

/* optimize.c. The first two return false after setting the file's failure. */
/* Gets the file's result if the cache has it. */
bool recall_result(Launch *launch, LaunchedFile *file, CacheKey build_key);
/* Gets it from the cache or from a search. */
bool obtain_result(Launch *launch, LaunchedFile *file);
void store_result(const Launch *launch, const LaunchedFile *file);

/* search.c: fills the file's result, or returns false after setting its failure. */
bool search_file(const Launch *launch, LaunchedFile *file);

/* headers.c */
/* Lets the search paste the file's own headers. */
void offer_headers(const Launch *launch, const LaunchedFile *file, InputOptions *input);
/* Whether the compiler gets the same tokens from the file with and without what was pasted. */
bool pasting_is_faithful(const Launch *launch, const LaunchedFile *file, const Outcome *outcome);

/* stand_in.c: writes the new text, and completes a command so that it compiles that as if it were the
   original. Returns false after setting the file's failure. */
bool stand_in_write(const Launch *launch, LaunchedFile *file, Command *command);

/* object.c */
/* Compiles the file's rewrite, if it gets one, to `object` or, for NULL, to where the command would. Returns
   false if what stood there must be made again. */
bool compile_rewrite(Launch *launch, LaunchedFile *file, const char *object);
/* Takes the file's object from the cache, or runs `original`, which writes `object`, and replaces that by the
   rewrite. Returns how the original compiled, with what the compiler printed. */
ProcessResult compile_through_cache(Launch *launch, LaunchedFile *file, const Command *original,
                                    const char *object);

/* compiler.c */
/* A command that so far has only the compiler, without its wrappers. */
Command compiler_alone(const Launch *launch);
/* The same with the flags that say how code is compiled. */
Command compiler_with_flags(const Launch *launch);
/* Appends what keeps the compiler's messages in colour on a terminal, although we capture them. */
void add_colour_flag(const Launch *launch, Words *words);

/* openmp.c */
const ThreadLibraries *thread_libraries(Launch *launch);
/* Appends what any link needs for threads. */
void add_thread_libraries(Launch *launch, Words *words);
/* Appends what switches the rewrite's directives on. The command's own flags must follow. */
void add_openmp_macros(const Launch *launch, const LaunchedFile *file, Words *words);

/* directives.c: puts blanks for the file's own OpenMP directives, unless the command switches them on.
   Returns for each line, from 1, whether a directive on it is then gone or loopgp's own. */
const bool *blank_directives(const Launch *launch, const Source *source, Text *bytes);
/* For directives that cannot be blanked. The first tags those of a rewritten text that are loopgp's; the
   second then drops all others from the preprocessor's output. */
Blob tag_directives(Arena *arena, Blob text);
Text keep_tagged_directives(Arena *arena, Text code);

#endif
