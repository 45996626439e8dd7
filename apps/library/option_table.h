/* The one table of options, which the library, the command line, --help, the man page and the shell
   completions all read. A new option is a field in driver/options.h and a row in option_table.c. */
#ifndef LOOPGP_APPS_LIBRARY_OPTION_TABLE_H
#define LOOPGP_APPS_LIBRARY_OPTION_TABLE_H

#include "driver/options.h"

struct Option {
  const char *group; /* its heading in --help */
  const char *name;  /* without dashes */
  char letter;       /* of its short form, or 0 */
  const char *value; /* what --help calls its value, NULL for a switch; FILE and DIR complete to paths */
  const char *help;
  /* Returns NULL, or what is wrong with `value`. */
  const char *(*set)(Options *options, const Option *option, const char *value);
  size_t field; /* the offset in Options that a general setter writes */
  double least, greatest;
  const char *(*choice)(int index); /* the names that it takes; NULL past the last */
  bool is_for_command_line;         /* the library would ignore it */
  const char *command;              /* the only subcommand that takes it, or NULL */
};

/* Returns NULL past the last. Rows of one group stand together. */
const Option *option_at(int index);
const Option *option_find(const char *name);
const Option *option_find_letter(char letter);
/* Returns NULL, or a message that names the option, the fault and the way out. */
const char *option_set(Options *options, const Option *option, const char *value);
const char *option_unknown_message(Arena *arena, const char *spelling);
/* The option's names, joined by `separator`. */
const char *option_choices(Arena *arena, const Option *option, const char *separator);

/* For a setter that read a file: NULL, or the first of its errors as a message. */
const char *option_file_fault(const char *path, const Diagnostics *faults);

/* For a list of the option's names: adds their indices to `chosen`. Returns NULL, or what is wrong. */
const char *option_read_choices(Arena *arena, const Option *option, const char *list, Bits *chosen);

/* General setters, for fields of type bool, const char *, int64_t, double and int. */
const char *set_switch(Options *options, const Option *option, const char *value);
const char *set_string(Options *options, const Option *option, const char *value);
const char *set_integer(Options *options, const Option *option, const char *value);
const char *set_real(Options *options, const Option *option, const char *value);
const char *set_choice(Options *options, const Option *option, const char *value);

/* Setters for one option each. */
const char *add_compiler_flag(Options *options, const Option *option, const char *value);
const char *add_functions(Options *options, const Option *option, const char *value);
const char *add_report(Options *options, const Option *option, const char *value);
const char *add_sizes(Options *options, const Option *option, const char *value);
const char *set_lines(Options *options, const Option *option, const char *value);
const char *set_min_work(Options *options, const Option *option, const char *value);
const char *set_operators(Options *options, const Option *option, const char *value);
const char *set_program(Options *options, const Option *option, const char *value);
/* apps/library/search_options.c. A count or a rate of zero is stored as SEARCH_NONE. */
const char *set_count_or_none(Options *options, const Option *option, const char *value);
const char *set_rate(Options *options, const Option *option, const char *value);
const char *set_grammar(Options *options, const Option *option, const char *value);
const char *set_checkpoints(Options *options, const Option *option, const char *value);
const char *set_objectives(Options *options, const Option *option, const char *value);
const char *set_export(Options *options, const Option *option, const char *value);
/* apps/library/start_options.c */
const char *add_starts(Options *options, const Option *option, const char *value);
/* apps/library/model_options.c */
const char *set_model(Options *options, const Option *option, const char *value);
const char *set_weights(Options *options, const Option *option, const char *value);
const char *add_profile(Options *options, const Option *option, const char *value);

#endif
