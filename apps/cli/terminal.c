#include "apps/cli/terminal.h"

#include "base/file.h"
#include "base/process.h"
#include "report/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double PROGRESS_PERIOD_SECONDS = 0.1;

void print_diagnostics(const Diagnostics *diagnostics, bool quiet) {
  Text text = text_new(diagnostics->arena);
  for (int k = 0; k < diagnostics->list.count; k++)
    if (!quiet || diagnostics->error_count || diagnostics->list.items[k].severity != SEVERITY_NOTE)
      report_diagnostic(&text, &diagnostics->list.items[k]);
  fputs(text.bytes, stderr);
}

int usage_error(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fputs("loopgp: error: ", stderr);
  vfprintf(stderr, format, values);
  fputs(" [usage]\n", stderr);
  va_end(values);
  return LOOPGP_BAD_USAGE;
}

int print_output(const Text *text) {
  Diagnostics diagnostics = {.arena = text->arena};
  if (file_write("-", text->bytes, text->length, &diagnostics)) return LOOPGP_OK;
  print_diagnostics(&diagnostics, false);
  return LOOPGP_BAD_INPUT;
}

static bool show_progress(void *context, const LoopgpProgress *progress) {
  ProgressLine *line = context;
  if (seconds_now() < line->next_time) return true;
  line->next_time = seconds_now() + PROGRESS_PERIOD_SECONDS;
  line->is_shown = true;
  char text[256];
  snprintf(text, sizeof text, "[%3.0f%%] %s, line %d, generation %d: %s", 100 * progress->fraction,
           progress->function, progress->line, progress->generation, progress->path);
  /* A line that wraps could not be taken back. */
  struct winsize size = {0};
  int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
  fprintf(stderr, "\r%.*s\033[K", columns - 1, text);
  return true;
}

bool progress_is_wanted(const Options *options) {
  const char *terminal = getenv("TERM");
  return !options->command.quiet && isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

void progress_attach(ProgressLine *line, Options *options) {
  *line = (ProgressLine){0};
  if (progress_is_wanted(options)) loopgp_options_on_progress(options, show_progress, line);
}

void progress_clear(ProgressLine *line) {
  if (line->is_shown) fputs("\r\033[K", stderr);
  line->is_shown = false;
}
