/* The pipeline's stages, for callers inside loopgp that need more than include/loopgp.h. */
#ifndef LOOPGP_DRIVER_DRIVER_H
#define LOOPGP_DRIVER_DRIVER_H

#include "driver/outcome.h"
#include "parser/parser.h"

/* The database's flags for `path` under -p, then those of the options. Returns false after an error. */
bool driver_flags(Arena *arena, const Options *options, const char *path, CompileFlags *flags,
                  Diagnostics *diagnostics);
/* --target, with --threads as its cores. Returns false after an error. */
bool driver_machine(Arena *arena, const Options *options, Machine *machine, Diagnostics *diagnostics);
int driver_jobs(const Options *options);
LiftOptions driver_lift_options(const Options *options);
SearchOptions driver_search_options(const Options *options, const Machine *machine);
/* The same, less the steps whose effect on this region its model cannot see. */
SearchOptions driver_region_search_options(const Options *options, const Machine *machine,
                                           const RegionDetails *region);

/* As loopgp_optimize_file, but the file is called `name`, and `path` may be "-". */
Outcome *optimize_named_file(const Options *options, const char *path, const char *name);
/* As loopgp_optimize_buffer, for a file that is already parsed. `unit` must outlive the result. */
Outcome *optimize_unit(const Options *options, const Unit *unit);
/* Parses a version of the outcome's file. Returns NULL after an error, and sets the status. */
const Unit *driver_parse(Outcome *outcome, const Source *source);

#endif
