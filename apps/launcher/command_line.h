/* A command line of gcc or clang, word by word. */
#ifndef LOOPGP_APPS_LAUNCHER_COMMAND_LINE_H
#define LOOPGP_APPS_LAUNCHER_COMMAND_LINE_H

#include "base/process.h"

/* An option's value has the role of the option. */
typedef enum {
  ROLE_COMPILER = 1 << 0, /* with a wrapper before it, such as ccache */
  ROLE_FLAG = 1 << 1,
  ROLE_MACHINE = 1 << 2,     /* a flag that chooses the target, or its libraries */
  ROLE_LANGUAGE = 1 << 3,    /* -x */
  ROLE_STAGE = 1 << 4,       /* -c, -S */
  ROLE_OUTPUT = 1 << 5,      /* -o */
  ROLE_SIDE_OUTPUT = 1 << 6, /* dependency files and the like */
  ROLE_C_SOURCE = 1 << 7,
  ROLE_OTHER_INPUT = 1 << 8
} Role;

enum { ROLES_OF_FLAGS = ROLE_FLAG | ROLE_MACHINE };

typedef struct {
  const char *text;
  Role role;
  const char *language; /* of the -x in force */
} CommandWord;

typedef struct {
  LIST(CommandWord) words; /* with response files opened */
  bool is_opaque;          /* it makes no code, or none that could be made a second time */
  bool links;
  bool is_partial_link; /* -r, which takes no libraries */
  bool has_openmp, chooses_contraction, is_freestanding;
  const char *obstacle; /* why its flags rule out any rewrite, or NULL */
} CommandLine;

CommandLine command_line_read(Arena *arena, Words given);
/* The words that have one of `roles`, in order. */
Words command_line_select(Arena *arena, const CommandLine *line, unsigned roles);

#endif
