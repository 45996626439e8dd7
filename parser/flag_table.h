/* What the words on a command line of gcc or clang mean. */
#ifndef LOOPGP_PARSER_FLAG_TABLE_H
#define LOOPGP_PARSER_FLAG_TABLE_H

#include "base/diagnostic.h"
#include "base/shell_words.h"

typedef enum {
  FLAG_INPUT = 1 << 0,      /* no flag, but a file's name */
  FLAG_LINK_INPUT = 1 << 1, /* such as -lm */
  FLAG_LANGUAGE = 1 << 2,   /* -x */
  FLAG_STAGE = 1 << 3,      /* -c, -S */
  FLAG_OUTPUT = 1 << 4,     /* -o */
  FLAG_NO_CODE = 1 << 5,    /* the command then makes none */
  FLAG_PARSED = 1 << 6,     /* libclang needs it to see the same code */
  FLAG_TUNING = 1 << 7,     /* as that, but libclang may not know its value */
  FLAG_MACHINE = 1 << 8,    /* chooses the target, or its libraries */
  FLAG_DEPENDENCIES = 1 << 9,
  FLAG_REPORT = 1 << 10,         /* asks for other output on the source, or on the compiler's work */
  FLAG_CODE_LISTING = 1 << 11,   /* asks for files on the code, which are named after the output */
  FLAG_UNTRACKED = 1 << 12,      /* reads or writes files that the preprocessor does not show */
  FLAG_RECORDS_FOLDER = 1 << 13, /* the working directory may get into the output */
  FLAG_PRECOMPILED = 1 << 14,    /* -include-pch */
  FLAG_SETS_CONTRACTION = 1 << 15,
  FLAG_TAKES_WORD = 1 << 16 /* its value is the next word */
} FlagTrait;

typedef struct {
  const char *text;
  const char *value;    /* the next word under FLAG_TAKES_WORD; NULL otherwise, or if the line ends here */
  const char *via;      /* "-Wp,", "-Xpreprocessor" or "-Xclang" if one of these hands it on; else NULL */
  unsigned traits;      /* none for a flag that only the compiler cares about */
  const char *obstacle; /* why no rewrite can be compiled under it, or NULL */
} Flag;

typedef struct {
  LIST(Flag) list;
  bool has_end_of_flags;     /* a `--`, which is not in the list */
  bool has_quoted_backslash; /* in a response file, which a shell's rules would then read otherwise */
} Flags;

/* `words` are the compiler's arguments. Opens response files, which start from `directory` unless that is
   NULL, and -Wp, lists. Returns false after an error. */
bool flags_read(Arena *arena, Words words, const char *directory, Flags *flags, Diagnostics *diagnostics);
/* Appends the words that give a compiler this flag. */
void flag_spell(Arena *arena, const Flag *flag, Words *words);

/* Whether `word` matches one of the shell patterns, which single spaces separate. */
bool word_matches(const char *word, const char *patterns);

#endif
