/* What a command of gcc or clang does. */
#ifndef LOOPGP_APPS_LAUNCHER_COMMAND_LINE_H
#define LOOPGP_APPS_LAUNCHER_COMMAND_LINE_H

#include "parser/flag_table.h"

/* The flags that say where code comes from and goes to. The others say how it is compiled. */
enum {
  FLAGS_OF_FILES = FLAG_INPUT | FLAG_LANGUAGE | FLAG_STAGE | FLAG_OUTPUT | FLAG_DEPENDENCIES | FLAG_REPORT |
                   FLAG_CODE_LISTING | FLAG_PRECOMPILED
};

typedef struct {
  Flag flag;
  const char *language; /* of the -x in force */
  bool is_c_source;
} CommandPart;

typedef struct {
  Words program;           /* the compiler, after any wrappers such as ccache */
  Words arguments;         /* as given, but so that flags may be added after them */
  LIST(CommandPart) parts; /* the same, with response files opened */
  unsigned traits;         /* of all parts */
  int input_count;         /* of files */
  bool is_opaque;          /* it makes no code, or none that could be made a second time */
  bool links;
  bool is_partial_link; /* -r, which takes no libraries */
  bool has_openmp, has_openmp_simd, is_freestanding, has_quoted_backslash;
  bool has_no_warnings;  /* -w */
  bool asks_for_remarks; /* of the optimizer or the assembler, which -w does not silence */
  const char *obstacle;  /* why its flags rule out any rewrite, or NULL */
  /* Known only of a command that compiles one file and does not link; either may be NULL. */
  const char *output, *dependency_file;
} CommandLine;

CommandLine command_line_read(Arena *arena, Words given);
/* The compiler without its wrappers. */
const char *command_line_compiler(const CommandLine *line);
/* These append the parts that have any of the traits, and those that have none of them. */
void command_line_take(Arena *arena, const CommandLine *line, unsigned traits, Words *words);
void command_line_take_all_but(Arena *arena, const CommandLine *line, unsigned traits, Words *words);

#endif
