/* Parsing a buffer with the flags of the project around it. */
#ifndef LOOPGP_APPS_LSP_PROJECT_H
#define LOOPGP_APPS_LSP_PROJECT_H

#include "driver/driver.h"

typedef struct {
  const Unit *unit;  /* NULL if the text has errors */
  const char *error; /* then the first of them */
  CompileFlags flags;
  const char *build_directory; /* whose compile_commands.json lists the file, or NULL */
} Parsed;

/* The flags come from -p or the nearest compile_commands.json or compile_flags.txt, then from the options. */
Parsed project_parse(Arena *arena, const Options *options, const Source *source);

#endif
