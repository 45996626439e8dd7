#include "apps/launcher/command_line.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char WRAPPERS[] = "ccache sccache distcc icecc";
static const char HEADERS[] = "*.h *.H *.hh *.hp *.hpp *.HPP *.hxx *.h++ *.tcc";

static bool is_regular_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Of a flag such as -oFILE, whose name has so many characters, or of its long form. */
static const char *value_of(const Flag *flag, size_t name_length) {
  if (flag->traits & FLAG_TAKES_WORD) return flag->value ? flag->value : "";
  return flag->text[1] == '-' ? strchr(flag->text, '=') + 1 : flag->text + name_length;
}

/* Returns whether the linker would get it. A header is precompiled, and not linked, also without -c. */
static bool note_input(CommandLine *line, CommandPart *part) {
  const char *path = part->flag.text;
  bool goes_by_name = strcmp(part->language, "none") == 0;
  bool is_c = goes_by_name ? word_matches(path, "*.c") : strcmp(part->language, "c") == 0;
  line->is_opaque |= file_is_stream(path); /* a pipe can be read only once */
  if (!is_c && !is_regular_file(path)) {
    part->flag.traits = 0; /* it must be the value of an option that we do not know */
    return false;
  }
  line->input_count++;
  part->is_c_source = is_c && is_regular_file(path);
  return !(goes_by_name ? word_matches(path, HEADERS) : word_matches(part->language, "*-header"));
}

static void note_flag(CommandLine *line, Flag *flag) {
  const char *text = flag->text, *equals = strchr(text, '=');
  /* A flag that lacks its value would swallow what we append. */
  line->is_opaque |= (flag->traits & FLAG_NO_CODE) || ((flag->traits & FLAG_TAKES_WORD) && !flag->value);
  line->is_partial_link |= strcmp(text, "-r") == 0;
  line->has_no_warnings |= strcmp(text, "-w") == 0;
  line->asks_for_remarks |= word_matches(text, "-fopt-info* -Rpass* -f*-report* -Wa,-a*");
  if (!flag->traits && equals && is_regular_file(equals + 1)) flag->traits = FLAG_UNTRACKED;
  if (flag->traits & FLAG_STAGE) line->links = false;
  if (flag->traits & FLAG_OUTPUT) line->output = value_of(flag, strlen("-o"));
  if (word_matches(text, "-ffreestanding -fhosted")) line->is_freestanding = text[2] == 'f';
  if (word_matches(text, "-fopenmp -fopenmp=* -fno-openmp")) line->has_openmp = text[2] == 'o';
  if (word_matches(text, "-fopenmp-simd -fno-openmp-simd")) line->has_openmp_simd = text[2] == 'o';
}

static void read_parts(Arena *arena, CommandLine *line, const Flags *flags) {
  const char *language = "none";
  bool has_linker_input = false;
  for (int f = 0; f < flags->list.count; f++) {
    CommandPart part = {flags->list.items[f], language};
    if (part.flag.traits & FLAG_INPUT)
      has_linker_input |= note_input(line, &part);
    else
      note_flag(line, &part.flag);
    if (part.flag.traits & FLAG_LANGUAGE) language = value_of(&part.flag, strlen("-x"));
    line->traits |= part.flag.traits;
    PUSH(arena, line->parts, part);
  }
  line->is_opaque |= !has_linker_input && !(line->links && (line->traits & FLAG_LINK_INPUT));
  line->is_opaque |= line->output && file_is_stream(line->output);
}

static bool has_flag(const CommandLine *line, const char *patterns) {
  for (int p = 0; p < line->parts.count; p++)
    if (word_matches(line->parts.items[p].flag.text, patterns)) return true;
  return false;
}

static const char *obstacle_of(const CommandLine *line, const Flag *flag) {
  if ((flag->traits & FLAG_CODE_LISTING) && line->links)
    return "its extra files need a compilation of their own, with -c";
  if ((flag->traits & FLAG_PRECOMPILED) && !has_flag(line, "-include -include[!-]*"))
    return "loopgp cannot read a precompiled header; name its text too, with -include";
  return flag->obstacle;
}

static const char *find_obstacle(Arena *arena, const CommandLine *line) {
  for (int p = 0; p < line->parts.count; p++) {
    const Flag *flag = &line->parts.items[p].flag;
    const char *why = obstacle_of(line, flag);
    if (why) return arena_format(arena, "%s (%s)", why, flag->text);
  }
  return NULL;
}

static const char *with_suffix(Arena *arena, const char *path, const char *suffix) {
  const char *dot = strrchr(file_name(path), '.');
  return arena_format(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

static void find_outputs(Arena *arena, CommandLine *line) {
  int named = 0;
  for (int p = 0; p < line->parts.count; p++) {
    const Flag *flag = &line->parts.items[p].flag;
    if (line->parts.items[p].is_c_source && !line->output)
      line->output = with_suffix(arena, file_name(flag->text), has_flag(line, "-S --assemble") ? ".s" : ".o");
    if (!starts_with(flag->text, "-MF") && !(flag->via && word_matches(flag->text, "-MD -MMD"))) continue;
    line->dependency_file = value_of(flag, strlen("-MF"));
    named++;
  }
  if (!has_flag(line, "-MD -MMD"))
    line->dependency_file = NULL;
  else if (!named && line->output)
    line->dependency_file = with_suffix(arena, line->output, ".d");
  if (named > 1 || (line->dependency_file && file_is_stream(line->dependency_file)))
    line->traits |= FLAG_UNTRACKED;
}

CommandLine command_line_read(Arena *arena, Words given) {
  CommandLine line = {.links = true};
  int first = 1;
  while (first < given.count && word_matches(file_name(given.items[first - 1]), WRAPPERS) &&
         !word_matches(given.items[first], "[-@]* *.[co]"))
    first++;
  words_append(arena, &line.program, given.items, first);
  words_append(arena, &line.arguments, given.items + first, given.count - first);
  Flags flags;
  line.is_opaque = !flags_read(arena, line.arguments, NULL, &flags, &(Diagnostics){.arena = arena});
  /* Under these gcc appends to a dependency file in every run. */
  line.is_opaque |= getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
  line.has_quoted_backslash = flags.has_quoted_backslash;
  read_parts(arena, &line, &flags);
  line.obstacle = find_obstacle(arena, &line);
  if (!line.links && line.input_count == 1)
    find_outputs(arena, &line);
  else
    line.output = NULL;
  if (flags.has_end_of_flags) {
    line.arguments = (Words){0};
    command_line_take_all_but(arena, &line, 0, &line.arguments);
  }
  return line;
}

const char *command_line_compiler(const CommandLine *line) {
  return line->program.items[line->program.count - 1];
}

void command_line_take(Arena *arena, const CommandLine *line, unsigned traits, Words *words) {
  for (int p = 0; p < line->parts.count; p++)
    if (line->parts.items[p].flag.traits & traits) flag_spell(arena, &line->parts.items[p].flag, words);
}

void command_line_take_all_but(Arena *arena, const CommandLine *line, unsigned traits, Words *words) {
  for (int p = 0; p < line->parts.count; p++)
    if (!(line->parts.items[p].flag.traits & traits)) flag_spell(arena, &line->parts.items[p].flag, words);
}
