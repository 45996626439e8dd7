#include "parser/flag_table.h"

#include "base/file.h"
#include "base/limits.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* A flag has the traits of every row that it matches. */
static const struct {
  unsigned traits;
  const char *patterns, *obstacle;
} TABLE[] = {
    {FLAG_TAKES_WORD,
     "-o --output -x -M[FTQJ] -[IDULlTuzBeAF] -include -include-pch -imacros -isystem -iquote -idirafter "
     "-isysroot -iprefix -iwithprefix -iwithprefixbefore -imultilib -ivfsoverlay --sysroot -target -arch "
     "-Xlinker -Xassembler -mllvm --param -aux-info -dumpbase -dumpbase-ext -dumpdir -specs --specs -wrapper "
     "-framework --serialize-diagnostics --config -rpath -resource-dir --include --imacros --define-macro "
     "--undefine-macro --include-directory -dependency-file -Xpreprocessor -Xclang"},
    {FLAG_LINK_INPUT, "-l* -Wl,* -Xlinker"},
    {FLAG_LANGUAGE, "-x*"},
    {FLAG_STAGE, "-c -S --compile --assemble"},
    {FLAG_OUTPUT, "-o* --output --output=*"},
    {FLAG_NO_CODE, "-E -M -MM -fsyntax-only -### --version --help* -print-* --print-* -dumpversion "
                   "-dumpmachine --analyze --preprocess -cc1 -fpreprocessed -emit-pch"},
    {FLAG_PARSED,
     "-I -I[!-]* -I-?* -[DU]* -include -include[!-]* -imacros* -isystem* -iquote* -idirafter* -isysroot* "
     "--sysroot* -iprefix* -iwithprefix* -target --target=* --include --include=* --imacros* --define-macro* "
     "--undefine-macro* --include-directory --include-directory=* -std=* --std=* -ansi -m32 -m64 -mx32 "
     "-nostdinc -undef -pthread -trigraphs -funsigned-char -fsigned-char -fno-unsigned-char -fno-signed-char "
     "-fshort-enums -fno-short-enums -fshort-wchar -fpack-struct* -fms-extensions -ffreestanding -fhosted "
     "-fno-builtin* -fgnu89-inline -fgnuc-version=* -fno-asm -fwrapv -ftrapv -fvisibility=* -ffast-math "
     "-ffinite-math-only -fno-math-errno -fpic -fPIC -fpie -fPIE -fblocks -O -O[0-3sgz] -Ofast"},
    {FLAG_PARSED | FLAG_TUNING,
     "-march=* -mcpu=* -mmcu=* -mfpu=* -mabi=* -mfloat-abi=* -msse* -mssse3 -mavx* -mfma* -mf16c -mbmi* "
     "-maes -mpclmul -mpopcnt -mno-sse* -mno-avx* -mlong-double-*"},
    {FLAG_MACHINE, "-m* -target --target=* --sysroot* -isysroot* -arch -B* -specs* --specs* --gcc-* "
                   "--config* -static -static-pie -nostdlib -nodefaultlibs -ffreestanding -fuse-ld=*"},
    {FLAG_DEPENDENCIES, "-MD -MMD -MP -M[FTQ]*"},
    {FLAG_REPORT | FLAG_UNTRACKED, "-MJ* -MG -MV --write-*dependencies -dependency-file -aux-info "
                                   "--serialize-diagnostics -P -v -H -d[DMNIU]"},
    {FLAG_CODE_LISTING | FLAG_UNTRACKED, "-save-temps* --save-temps* -gsplit-dwarf* -fstack-usage -fdump-* "
                                         "-fcallgraph-info* -fsave-optimization-record*"},
    {FLAG_UNTRACKED,
     "-B* -specs* --specs* --config* -wrapper -mllvm -Xassembler -Wa,-a* -Wa,*,-a* -Wa,*--MD* -Wa,*@* -d* "
     "-fplugin* -fpass-plugin* -fopt-info*=* -ftime-* -f*-report* -fsanitize*list=* -fprofile* "
     "-fauto-profile* -f*-record-file=* -fmodules* -emit-llvm -[fg]record-command-line -ivfsoverlay "
     "-frecord-gcc-switches -fdiagnostics-format=*file -fdiagnostics-*-output=* -working-directory*"},
    {FLAG_RECORDS_FOLDER, "-g* -flto* -fdiagnostics-absolute-paths -fdiagnostics-format=*"},
    {FLAG_PRECOMPILED, "-include-pch"},
    {FLAG_SETS_CONTRACTION, "-ffp-contract=* -ffp-model=* -ffast-math -Ofast"},
    {FLAG_UNTRACKED, "--coverage -coverage -ftest-coverage -fcoverage-mapping",
     "coverage is counted on the loops as written"},
    {FLAG_UNTRACKED,
     "-fprofile-arcs -fprofile-generate* -fprofile-use* -fprofile-instr-* -fbranch-probabilities",
     "a profile is taken of the loops as written"},
    {0, "-frounding-math -ffp-model=strict -ffp-exception-behavior=strict",
     "a rewrite does not keep its place among changes of the floating-point environment"},
    {0,
     "-fsingle-precision-constant -funsigned-bitfields -fexec-charset=* -fsso-struct=* -mms-bitfields "
     "-malign-double",
     "loopgp cannot read C as this flag has it"}};

bool word_matches(const char *word, const char *patterns) {
  while (*patterns) {
    char pattern[64];
    int length = (int)strcspn(patterns, " ");
    snprintf(pattern, sizeof pattern, "%.*s", length, patterns);
    if (fnmatch(pattern, word, 0) == 0) return true;
    patterns += length + (patterns[length] == ' ');
  }
  return false;
}

typedef struct {
  Arena *arena;
  const char *directory;
  Flags *flags;
  Diagnostics *diagnostics;
  int response_files;
} Reader;

static bool refuse_response_file(const Reader *reader, const char *path, const char *why) {
  diagnose(reader->diagnostics, SEVERITY_ERROR, path, (Position){0}, "bad-flag",
           "cannot read this response file: %s", why);
  return false;
}

static bool read_response_file(Reader *reader, const char *name, Words *words) {
  Arena *arena = reader->arena;
  const char *path =
      *name == '/' || !reader->directory ? name : arena_format(arena, "%s/%s", reader->directory, name);
  if (++reader->response_files > LIMIT_RESPONSE_FILES)
    return refuse_response_file(reader, path, "it names itself");
  /* What we took from a pipe would be lost to the compiler. */
  if (file_is_stream(path)) return refuse_response_file(reader, path, "it is a pipe or a device");
  Text text = text_new(arena);
  if (!file_read(path, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena}))
    return refuse_response_file(reader, path, "check its path and its size");
  Words as_in_shell = {0};
  words_split_as(arena, QUOTING_RESPONSE_FILE, text.bytes, words); /* the end of the file closes a quote */
  words_split(arena, text.bytes, &as_in_shell);
  reader->flags->has_quoted_backslash |=
      strcmp(words_quote(arena, *words), words_quote(arena, as_in_shell)) != 0;
  return true;
}

static bool open_response_files(Reader *reader, Words words, Words *flat) {
  for (int w = 0; w < words.count; w++) {
    Words inner = {0};
    if (*words.items[w] != '@')
      PUSH(reader->arena, *flat, words.items[w]);
    else if (!read_response_file(reader, words.items[w] + 1, &inner) ||
             !open_response_files(reader, inner, flat))
      return false;
  }
  return true;
}

static Flag look_up(const char *text, const char *via) {
  Flag flag = {text, .via = via};
  if (*text != '-' || !text[1]) return (Flag){text, .via = via, .traits = via ? FLAG_UNTRACKED : FLAG_INPUT};
  for (int row = 0; row < COUNT_OF(TABLE); row++) {
    if (!word_matches(text, TABLE[row].patterns)) continue;
    flag.traits |= TABLE[row].traits;
    if (TABLE[row].obstacle) flag.obstacle = TABLE[row].obstacle;
  }
  if (!via) return flag;
  /* Behind the driver, these two take the file's name, and the driver's own flags mean something else. */
  if (word_matches(text, "-MD -MMD")) flag.traits |= FLAG_TAKES_WORD;
  flag.traits &= ~(unsigned)(FLAG_LINK_INPUT | FLAG_LANGUAGE | FLAG_STAGE | FLAG_OUTPUT);
  if (!flag.traits) flag.traits = FLAG_UNTRACKED;
  return flag;
}

static bool awaits_value(const Flag *flag) { return (flag->traits & FLAG_TAKES_WORD) && !flag->value; }

/* A flag that is handed on has its value in the next word that goes the same way. */
static void add_handed_on(const Reader *reader, const char *via, const char *word) {
  Flags *flags = reader->flags;
  int last = flags->list.count - 1;
  while (last >= 0 && !flags->list.items[last].via) last--;
  if (last >= 0 && awaits_value(&flags->list.items[last]))
    flags->list.items[last].value = word;
  else
    PUSH(reader->arena, flags->list, look_up(word, via));
}

static void add_flag(const Reader *reader, Flag flag) {
  static const char LIST_START[] = "-Wp,";
  if (starts_with(flag.text, LIST_START)) {
    for (char *rest = arena_string(reader->arena, flag.text + strlen(LIST_START)); rest;)
      add_handed_on(reader, LIST_START, strsep(&rest, ","));
  } else if (flag.value && word_matches(flag.text, "-Xpreprocessor -Xclang")) {
    add_handed_on(reader, flag.text, flag.value);
  } else {
    PUSH(reader->arena, reader->flags->list, flag);
  }
}

bool flags_read(Arena *arena, Words words, const char *directory, Flags *flags, Diagnostics *diagnostics) {
  *flags = (Flags){0};
  Reader reader = {arena, directory, flags, diagnostics};
  Words flat = {0};
  if (!open_response_files(&reader, words, &flat)) return false;
  for (int w = 0; w < flat.count; w++) {
    const char *word = flat.items[w];
    if (!flags->has_end_of_flags && strcmp(word, "--") == 0) {
      flags->has_end_of_flags = true;
      continue;
    }
    if (flags->has_end_of_flags && word_matches(word, "-?*")) word = arena_format(arena, "./%s", word);
    Flag flag = look_up(word, NULL);
    if (awaits_value(&flag) && w + 1 < flat.count) flag.value = flat.items[++w];
    add_flag(&reader, flag);
  }
  return true;
}

void flag_spell(Arena *arena, const Flag *flag, Words *words) {
  if (flag->via && starts_with(flag->via, "-Wp")) {
    PUSH(arena, *words,
         arena_format(arena, "-Wp,%s%s%s", flag->text, flag->value ? "," : "",
                      flag->value ? flag->value : ""));
    return;
  }
  const char *parts[] = {flag->text, flag->value};
  for (int p = 0; p < COUNT_OF(parts) && parts[p]; p++) {
    if (flag->via) PUSH(arena, *words, flag->via);
    PUSH(arena, *words, parts[p]);
  }
}
