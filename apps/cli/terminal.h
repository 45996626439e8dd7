/* What every subcommand prints: messages, text on standard output, and the progress line. */
#ifndef LOOPGP_APPS_CLI_TERMINAL_H
#define LOOPGP_APPS_CLI_TERMINAL_H

#include "base/diagnostic.h"
#include "base/text.h"
#include "driver/options.h"

/* To standard error; with `quiet`, without the notes that explain no error. */
void print_diagnostics(const Diagnostics *diagnostics, bool quiet);
/* Prints an error, and returns the exit status for bad usage. */
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Writes to standard output, and returns the exit status: a closed pipe or a full disk is an error. */
int print_output(const Text *text);

typedef struct {
  double next_time;
  bool is_shown;
} ProgressLine;

bool progress_is_wanted(const Options *options);
/* Shows the progress of runs with these options, if standard error is a terminal. */
void progress_attach(ProgressLine *line, Options *options);
void progress_clear(ProgressLine *line);

#endif
