#include "parser/flags.h"

#include "base/limits.h"
#include "base/text.h"
#include "parser/flag_table.h"

#include <string.h>

/* The drivers put the flags that they hand on after their own. */
static bool read_in_order(Arena *arena, CompileFlags given, Flags *ordered, Diagnostics *diagnostics) {
  Words words = {0};
  words_append(arena, &words, given.flags, given.flag_count);
  Flags flags;
  if (!flags_read(arena, words, given.directory, &flags, diagnostics)) return false;
  for (int is_handed_on = 0; is_handed_on <= 1; is_handed_on++)
    for (int f = 0; f < flags.list.count; f++)
      if ((flags.list.items[f].via != NULL) == is_handed_on) PUSH(arena, ordered->list, flags.list.items[f]);
  return true;
}

bool arguments_flatten(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics) {
  Flags ordered = {0};
  if (!read_in_order(arena, flags, &ordered, diagnostics)) return false;
  *arguments = (Arguments){0};
  for (int f = 0; f < ordered.list.count; f++)
    words_add(arena, arguments, ordered.list.items[f].text, ordered.list.items[f].value, NULL);
  return true;
}

/* As one word, in the usual spelling. */
static const char *joined(Arena *arena, const Flag *flag) {
  static const char *const SYNONYMS[][2] = {{"--define-macro=", "-D"},      {"--undefine-macro=", "-U"},
                                            {"--include-directory=", "-I"}, {"--include=", "-include"},
                                            {"--imacros=", "-imacros"},     {"-target", "--target="}};
  const char *word = flag->text;
  if (flag->value) word = arena_format(arena, "%s%s%s", word, word[1] == '-' ? "=" : "", flag->value);
  for (int s = 0; s < COUNT_OF(SYNONYMS); s++)
    if (starts_with(word, SYNONYMS[s][0]))
      return arena_format(arena, "%s%s", SYNONYMS[s][1], word + strlen(SYNONYMS[s][0]));
  return word;
}

bool arguments_for_clang(Arena *arena, CompileFlags flags, Arguments *arguments, Diagnostics *diagnostics) {
  Flags ordered = {0};
  if (!read_in_order(arena, flags, &ordered, diagnostics)) return false;
  *arguments = (Arguments){0};
  /* -Wno-everything also accepts what gcc only warns of, such as an implicit declaration. libclang often
     fails to find its own headers, such as stddef.h. */
  words_add(arena, arguments, "-xc", "-Wno-everything", "-fno-spell-checking", "-ferror-limit=10",
            arena_format(arena, "-fbracket-depth=%d", LIMIT_TREE_DEPTH),
            "-resource-dir=" CLANG_RESOURCE_FOLDER, NULL);
  if (flags.directory) PUSH(arena, *arguments, arena_format(arena, "-working-directory=%s", flags.directory));
  if (flags.target) PUSH(arena, *arguments, arena_format(arena, "--target=%s", flags.target));
  for (int f = 0; f < ordered.list.count; f++) {
    const Flag *flag = &ordered.list.items[f];
    bool lacks_value = (flag->traits & FLAG_TAKES_WORD) && (!flag->value || !*flag->value);
    if (!(flag->traits & FLAG_PARSED) || lacks_value) continue;
    const char *word = joined(arena, flag);
    /* The driver would load a precompiled header that stands beside the text. */
    if (starts_with(word, "-include")) PUSH(arena, *arguments, "-Xclang");
    PUSH(arena, *arguments, word);
  }
  return true;
}

Arguments arguments_without_tuning(Arena *arena, Arguments arguments) {
  Flags flags;
  flags_read(arena, arguments, NULL, &flags, &(Diagnostics){.arena = arena});
  Arguments kept = {0};
  for (int f = 0; f < flags.list.count; f++)
    if (!(flags.list.items[f].traits & FLAG_TUNING)) flag_spell(arena, &flags.list.items[f], &kept);
  return kept;
}

Arguments arguments_with_gcc_headers(Arena *arena, Arguments arguments) {
  words_add(arena, &arguments, "-idirafter", GCC_HEADER_FOLDER, NULL);
  return arguments;
}

bool arguments_undefine(Arguments arguments, const char *macro) {
  for (int a = arguments.count - 1; a >= 0; a--) {
    const char *flag = arguments.items[a];
    if ((starts_with(flag, "-D") || starts_with(flag, "-U")) && starts_with(flag + 2, macro) &&
        strchr("=(", flag[2 + strlen(macro)]))
      return flag[1] == 'U';
  }
  return false;
}
