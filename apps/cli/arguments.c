#include "apps/cli/arguments.h"

#include "apps/library/option_table.h"
#include <string.h>

typedef struct {
  const Subcommand *command;
  Options *options;
  char *const *next;
} Reader;

bool command_takes(const Subcommand *command, const Option *option) {
  return !option->command || strcmp(option->command, command->name) == 0;
}

/* `value` is what the option's own word held, or NULL. */
static const char *take(Reader *reader, const Option *option, const char *value) {
  if (!command_takes(reader->command, option))
    return arena_format(reader->options->arena, "--%s belongs to `loopgp %s`", option->name, option->command);
  /* In `-o --diff` the file's name was forgotten. */
  if (option->value && !value && *reader->next && strncmp(*reader->next, "--", 2) != 0)
    value = *reader->next++;
  return option_set(reader->options, option, value);
}

static const char *read_long(Reader *reader, const char *word) {
  Arena *arena = reader->options->arena;
  size_t length = strcspn(word, "=");
  const char *spelling = arena_substring(arena, word, length);
  const Option *option = option_find(spelling + (spelling[1] == '-' ? 2 : 1));
  if (!option) return option_unknown_message(arena, spelling);
  return take(reader, option, word[length] ? word + length + 1 : NULL);
}

/* Switches may share a word, which an option with a value may end: -qi, -qoout.c. */
static const char *read_short(Reader *reader, const char *word) {
  for (const char *at = word + 1; *at; at++) {
    const Option *option = option_find_letter(*at);
    if (!option) return option_unknown_message(reader->options->arena, word);
    if (option->value) return take(reader, option, at[1] ? at + 1 : NULL);
    const char *fault = take(reader, option, NULL);
    if (fault) return fault;
  }
  return NULL;
}

/* Compilers have long names with one dash, as in -std=c99; and -output must not mean `-o utput`. */
static bool is_long(Arena *arena, const char *word) {
  return word[1] == '-' || option_find(arena_substring(arena, word + 1, strcspn(word + 1, "=")));
}

const char *read_arguments(const Subcommand *command, char *const *words, Invocation *invocation) {
  Options *options = invocation->options;
  Reader reader = {command, options, words};
  while (*reader.next) {
    const char *word = *reader.next++, *fault = NULL;
    if (command->takes_raw_arguments && invocation->arguments.count) {
      PUSH(options->arena, invocation->arguments, word);
    } else if (strcmp(word, "--") == 0) {
      while (*reader.next && !command->takes_raw_arguments) loopgp_options_add_flag(options, *reader.next++);
    } else if (word[0] == '-' && word[1]) {
      fault = is_long(options->arena, word) ? read_long(&reader, word) : read_short(&reader, word);
    } else {
      PUSH(options->arena, invocation->arguments, word);
    }
    if (fault) return fault;
  }
  return NULL;
}
