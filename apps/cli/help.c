#include "apps/cli/help.h"

#include "apps/cli/arguments.h"
#include "apps/cli/terminal.h"
#include "apps/library/option_table.h"
#include "driver/models.h"
#include "loopir/ops/operator.h"

#include <ctype.h>
#include <string.h>

enum { TERM_COLUMNS = 32, HELP_COLUMNS = 100 };

/* How a page is set: as plain text, or as roff. */
typedef struct {
  void (*heading)(Text *out, const char *title);
  void (*entry)(Text *out, const char *term, const char *meaning);
} Style;

typedef struct {
  const char *term, *meaning;
} Entry;

static const Entry EXAMPLES[] = {
    {"loopgp in.c -o out.c", "optimize a file; build it with cc -O3 -fopenmp -ffp-contract=off"},
    {"loopgp analyze in.c", "see what each loop would become, and why"},
    {"loopgp --diff -p build src/*.c", "preview the changes to a project"},
    {"loopgp -i in.c -- -Iinclude -DN=500", "rewrite in place, with the compiler's flags"},
    {"loopgp in.c --function f --apply 'L1 Tile(32,32)'", "run a program of your own"},
};

static const Entry STATUSES[] = {
    {"0", "done, also when nothing was worth changing"},
    {"1", "bad input, or a file could not be written"},
    {"2", "bad usage"},
    {"3", "verification failed"},
};

static void plain_heading(Text *out, const char *title) { text_format(out, "\n%s:\n", title); }

static void plain_entry(Text *out, const char *term, const char *meaning) {
  text_format(out, "  %s", term);
  size_t column = 2 + strlen(term);
  for (bool is_first = true; *meaning; is_first = false) {
    size_t length = strcspn(meaning, " ");
    if (is_first ? column + 2 > TERM_COLUMNS : column + 1 + length > HELP_COLUMNS) {
      text_add_char(out, '\n');
      column = 0;
    }
    size_t padding = column < TERM_COLUMNS ? TERM_COLUMNS - column : 1;
    text_format(out, "%*s%.*s", (int)padding, "", (int)length, meaning);
    column += padding + length;
    meaning += length + (meaning[length] != '\0');
  }
  text_add_char(out, '\n');
}

static void add_roff_line(Text *out, const char *text) {
  text_add(out, "\\&");
  for (; *text; text++) {
    const char *escape = *text == '-' ? "\\-" : *text == '\\' ? "\\e" : *text == '\'' ? "\\(aq" : NULL;
    if (escape)
      text_add(out, escape);
    else
      text_add_char(out, *text);
  }
  text_add_char(out, '\n');
}

static void roff_heading(Text *out, const char *title) {
  text_add(out, ".SH ");
  for (; *title; title++) text_add_char(out, (char)toupper((unsigned char)*title));
  text_add_char(out, '\n');
}

static void roff_entry(Text *out, const char *term, const char *meaning) {
  text_add(out, ".TP\n.B\n");
  add_roff_line(out, term);
  add_roff_line(out, meaning);
}

static const char *usage_of(Arena *arena, const Subcommand *command) {
  return arena_format(arena, "loopgp%s%s%s%s", *command->name ? " " : "", command->name,
                      *command->usage ? " " : "", command->usage);
}

static void add_option(Text *out, const Style *style, const Option *option) {
  Text term = text_new(out->arena), meaning = text_new(out->arena);
  if (option->letter) text_format(&term, "-%c, ", option->letter);
  text_format(&term, "--%s", option->name);
  if (option->value) text_format(&term, " %s", option->value);
  if (option->command) text_format(&meaning, "for loopgp %s: ", option->command);
  text_add(&meaning, option->help);
  if (option->set == set_choice || option->set == set_model)
    text_format(&meaning, "; one of %s", option_choices(out->arena, option, ", "));
  style->entry(out, term.bytes, meaning.bytes);
}

/* Those that `command` takes, or all if it is NULL. */
static void add_options(Text *out, const Style *style, const Subcommand *command) {
  const char *group = "";
  for (int k = 0; option_at(k); k++) {
    const Option *option = option_at(k);
    if (command && !command_takes(command, option)) continue;
    if (strcmp(group, option->group) != 0)
      style->heading(out, arena_format(out->arena, "%s options", option->group));
    group = option->group;
    add_option(out, style, option);
  }
}

static void add_steps(Text *out, const Style *style) {
  style->heading(out, "Steps of a program");
  style->entry(out, "Lk", "go to the function's k-th loop; a program starts with one");
  style->entry(out, "Lj..Lk", "go to Lj, in the region of just these loops instead of the largest");
  for (int k = 0; k < operator_count(); k++) {
    const Operator *step = operator_at(k);
    const char *arguments = step->max_arguments == 0   ? ""
                            : step->max_arguments == 1 ? "[(k)]"
                                                       : "[(a,b,...)]";
    style->entry(out, arena_format(out->arena, "%s%s", step->name, arguments), step->summary);
  }
}

static void add_entries(Text *out, const Style *style, const char *title, const Entry *entries, int count) {
  style->heading(out, title);
  for (int k = 0; k < count; k++) style->entry(out, entries[k].term, entries[k].meaning);
}

static void add_reference(Text *out, const Style *style, const Subcommand *command) {
  add_entries(out, style, "Examples", EXAMPLES, COUNT_OF(EXAMPLES));
  style->heading(out, "Commands");
  for (int k = 1; command_at(k); k++) style->entry(out, command_at(k)->name, command_at(k)->summary);
  add_options(out, style, command);
  style->heading(out, "Models");
  for (int k = 0; model_at(k); k++) style->entry(out, model_at(k)->name, model_at(k)->summary);
  add_steps(out, style);
  add_entries(out, style, "Exit status", STATUSES, COUNT_OF(STATUSES));
}

void write_help(Text *out, const Subcommand *command) {
  static const Style PLAIN = {plain_heading, plain_entry};
  text_format(out, "Usage: %s\n\n%c%s.\n", usage_of(out->arena, command), toupper(command->summary[0]),
              command->summary + 1);
  if (!*command->name)
    add_reference(out, &PLAIN, command);
  else if (strstr(command->usage, "[options]"))
    add_options(out, &PLAIN, command);
}

int run_manual(const Invocation *invocation) {
  static const Style ROFF = {roff_heading, roff_entry};
  if (invocation->arguments.count) return usage_error("`loopgp manual` takes no arguments");
  Text out = text_new(invocation->options->arena);
  text_format(&out, ".TH LOOPGP 1 \"\" \"loopgp %s\"\n.SH NAME\nloopgp \\- %s\n.SH SYNOPSIS\n.nf\n",
              loopgp_version(), command_at(0)->summary);
  for (int k = 0; command_at(k); k++) add_roff_line(&out, usage_of(out.arena, command_at(k)));
  text_add(&out,
           ".fi\n.SH DESCRIPTION\n"
           "loopgp finds, by genetic programming, a sequence of transformations for each loop nest of\n"
           "a C file, and writes the file back with those nests restructured and parallelized in OpenMP.\n"
           "What it cannot prove it tests at run time, with the original nest as the fallback.\n"
           "Compiled with \\-ffp\\-contract=off, both files give the same results, bit for bit.\n"
           "A FILE of \\- is standard input.\n");
  add_reference(&out, &ROFF, NULL);
  return print_output(&out);
}
