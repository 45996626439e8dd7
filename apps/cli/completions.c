/* Completion scripts for shells, from the tables of commands and options. */
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "apps/library/option_table.h"

#include <string.h>

static bool takes_file(const Option *option) { return option->value && strstr(option->value, "FILE"); }

static bool takes_folder(const Option *option) { return option->value && strcmp(option->value, "DIR") == 0; }

static void add_command_names(Text *out) {
  for (int k = 1; command_at(k); k++) text_format(out, "%s%s", k > 1 ? " " : "", command_at(k)->name);
}

/* For use between single quotes. Characters in `special` get a backslash. */
static void add_escaped(Text *out, const char *text, const char *special) {
  for (; *text; text++) {
    if (strchr(special, *text)) text_add_char(out, '\\');
    if (*text == '\'')
      text_add(out, "'\\''");
    else
      text_add_char(out, *text);
  }
}

static void write_bash(Text *out) {
  text_add(out, "_loopgp() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n  COMPREPLY=()\n"
                "  case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
  for (int k = 0; option_at(k); k++) {
    const Option *option = option_at(k);
    if (!option->value) continue;
    text_format(out, "    --%s", option->name);
    if (option->letter) text_format(out, " | -%c", option->letter);
    if (option->choice)
      text_format(out, ") words='%s' ;;\n", option_choices(out->arena, option, " "));
    else
      text_add(out, ") return ;;\n");
  }
  text_add(out, "    *)\n      if [[ $word == -* ]]; then\n        words='");
  for (int k = 0; option_at(k); k++) text_format(out, "%s--%s", k ? " " : "", option_at(k)->name);
  text_add(out, "'\n      elif ((COMP_CWORD == 1)); then\n        words='");
  add_command_names(out);
  text_add(out, "'\n        compopt -o filenames 2>/dev/null\n"
                "        mapfile -t COMPREPLY < <(compgen -f -- \"$word\")\n      fi ;;\n  esac\n"
                "  mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
                "complete -o default -F _loopgp loopgp\n");
}

static void add_zsh_option(Text *out, const Option *option, const char *spelling, const char *joiner) {
  text_format(out, "  '*%s%s[", spelling, option->value ? joiner : "");
  add_escaped(out, option->help, "[]:");
  text_add_char(out, ']');
  if (option->choice)
    text_format(out, ":%s:(%s)", option->name, option_choices(out->arena, option, " "));
  else if (option->value)
    text_format(out, ":%s:%s", option->name,
                takes_file(option)     ? "_files"
                : takes_folder(option) ? "_files -/"
                                       : " ");
  text_add(out, "' \\\n");
}

static void write_zsh(Text *out) {
  text_add(out, "#compdef loopgp\n_arguments -s -S \\\n");
  for (int k = 0; option_at(k); k++) {
    const Option *option = option_at(k);
    add_zsh_option(out, option, arena_format(out->arena, "--%s", option->name), "=");
    if (option->letter) add_zsh_option(out, option, arena_format(out->arena, "-%c", option->letter), "+");
  }
  text_add(out, "  '1:command or file:_alternative \"commands:command:(");
  add_command_names(out);
  text_add(out, ")\" files:file:_files' \\\n  '*:file:_files'\n");
}

static void add_fish_description(Text *out, const char *description) {
  text_add(out, " -d '");
  add_escaped(out, description, "\\");
  text_add(out, "'\n");
}

static void write_fish(Text *out) {
  for (int k = 1; command_at(k); k++) {
    text_format(out, "complete -c loopgp -n __fish_use_subcommand -a %s", command_at(k)->name);
    add_fish_description(out, command_at(k)->summary);
  }
  for (int k = 0; option_at(k); k++) {
    const Option *option = option_at(k);
    text_format(out, "complete -c loopgp -l %s", option->name);
    if (option->letter) text_format(out, " -s %c", option->letter);
    if (option->command) text_format(out, " -n '__fish_seen_subcommand_from %s'", option->command);
    if (option->value) text_add(out, takes_file(option) || takes_folder(option) ? " -r" : " -x");
    if (option->choice) text_format(out, " -a '%s'", option_choices(out->arena, option, " "));
    add_fish_description(out, option->help);
  }
}

int run_completions(const Invocation *invocation) {
  static const struct {
    const char *name;
    void (*write)(Text *out);
  } SHELLS[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};
  for (int k = 0; invocation->arguments.count == 1 && k < COUNT_OF(SHELLS); k++) {
    if (strcmp(SHELLS[k].name, invocation->arguments.items[0]) != 0) continue;
    Text out = text_new(invocation->options->arena);
    SHELLS[k].write(&out);
    return print_output(&out);
  }
  return usage_error("`loopgp completions` takes one of bash, zsh and fish");
}
