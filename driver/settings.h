/* The options as each stage takes them. */
#ifndef LOOPGP_DRIVER_SETTINGS_H
#define LOOPGP_DRIVER_SETTINGS_H

#include "driver/outcome.h"
#include "parser/parser.h"

/* The database's flags for `path` under -p, then those of the options. Returns false after an error. */
bool driver_flags(Arena *arena, const Options *options, const char *path, CompileFlags *flags,
                  Diagnostics *diagnostics);
/* --target, with --threads as its cores. Returns false after an error. */
bool driver_machine(Arena *arena, const Options *options, Machine *machine, Diagnostics *diagnostics);
/* The compiler that will build `path`: the launcher's, or else that of --cc or the database, with the file's
   flags. Returns false after an error. */
bool driver_downstream(Arena *arena, const Options *options, const char *path, Downstream *compiler,
                       Diagnostics *diagnostics);
int driver_jobs(const Options *options);
LiftOptions driver_lift_options(const Options *options);
SearchOptions driver_search_options(const Options *options, const Machine *machine);
/* The same, less the steps whose effect on this region its model cannot see. */
SearchOptions driver_region_search_options(const Options *options, const Machine *machine,
                                           const RegionDetails *region);
/* --cc, --runner and the file's flags; returns false after an error. */
bool driver_compiler_options(Arena *arena, Outcome *outcome, CompilerOptions *options);

#endif
