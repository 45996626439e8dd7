#include "apps/launcher/command_line.h"

#include "base/file.h"
#include "base/limits.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Lists of shell patterns. */
static const char WRAPPERS[] = "ccache sccache distcc icecc */ccache */sccache */distcc */icecc";
static const char WITH_VALUE[] =
    "-o --output -x -M[FTQJ] -[IDULlTuzBeAF] -include -include-pch -imacros -isystem -iquote -idirafter "
    "-isysroot -iprefix -iwithprefix -iwithprefixbefore -imultilib -ivfsoverlay --sysroot -target -arch "
    "-Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm --param -aux-info -dumpbase -dumpbase-ext -dumpdir "
    "-specs -wrapper -framework --serialize-diagnostics --config -rpath --include --imacros --specs "
    "-resource-dir";
static const char SIDE_OUTPUTS[] = "-M* -Wp,-M* -save-temps* --save-temps* --serialize-diagnostics -aux-info "
                                   "--write-*dependencies -P -v -H";
static const char MACHINE[] = "-m* -target --target=* --sysroot* -isysroot* -arch -B* -specs* --specs=* "
                              "--gcc-* --config* -static -static-pie -nostdlib -nodefaultlibs -ffreestanding "
                              "-fuse-ld=*";
static const char WITHOUT_CODE[] = "- -E -M -MM -fsyntax-only -### --version --help* -print-* --print-* "
                                   "-dumpversion -dumpmachine --analyze --preprocess -cc1 -fpreprocessed";

static const char HEADERS[] = "*.h *.H *.hh *.hp *.hpp *.HPP *.hxx *.h++ *.tcc";

static const struct {
  const char *flags, *why;
  bool needs_link;
} OBSTACLES[] = {
    {"--coverage -coverage -ftest-coverage -fcoverage-mapping",
     "coverage is counted on the loops as written"},
    {"-fprofile-arcs -fprofile-generate* -fprofile-use* -fprofile-instr-* -fbranch-probabilities",
     "a profile is taken of the loops as written"},
    {"-frounding-math -ffp-model=strict -ffp-exception-behavior=strict",
     "threads would not share the floating-point environment"},
    {"-fsingle-precision-constant -funsigned-bitfields -fexec-charset=* -fsso-struct=* -mms-bitfields "
     "-malign-double",
     "loopgp cannot read C as this flag has it"},
    {"-gsplit-dwarf*", "split debug information needs a compilation of its own, with -c",
     .needs_link = true}};

static bool matches(Arena *arena, const char *word, const char *patterns) {
  for (char *rest = arena_string(arena, patterns); rest;)
    if (fnmatch(strsep(&rest, " "), word, 0) == 0) return true;
  return false;
}

static bool is_special_file(const char *path) {
  struct stat status;
  return file_is_standard_stream(path) || strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool open_response_files(Arena *arena, Words given, Words *flat, int *opened) {
  for (int w = 0; w < given.count; w++) {
    const char *word = given.items[w];
    if (*word != '@') {
      PUSH(arena, *flat, word);
      continue;
    }
    Text text = text_new(arena);
    Words inner = {0};
    if (++*opened > LIMIT_RESPONSE_FILES || is_special_file(word + 1) ||
        !file_read(word + 1, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = arena}) ||
        !words_split(arena, text.bytes, &inner) || !open_response_files(arena, inner, flat, opened))
      return false;
  }
  return true;
}

static Role role_of(Arena *arena, const char *word, const char *language) {
  if (*word != '-') {
    bool is_c = strcmp(language, "none") == 0 ? matches(arena, word, "*.c") : strcmp(language, "c") == 0;
    struct stat status;
    /* What names no file must be the value of an option that we do not know. */
    if (stat(word, &status) != 0 || S_ISDIR(status.st_mode)) return is_c ? ROLE_OTHER_INPUT : ROLE_FLAG;
    return is_c && !is_special_file(word) ? ROLE_C_SOURCE : ROLE_OTHER_INPUT;
  }
  if (matches(arena, word, "-c -S --compile --assemble")) return ROLE_STAGE;
  if (matches(arena, word, "-o* --output --output=*")) return ROLE_OUTPUT;
  if (matches(arena, word, "-x*")) return ROLE_LANGUAGE;
  if (matches(arena, word, SIDE_OUTPUTS)) return ROLE_SIDE_OUTPUT;
  return matches(arena, word, MACHINE) ? ROLE_MACHINE : ROLE_FLAG;
}

static void note_flag(Arena *arena, CommandLine *line, const char *flag) {
  line->is_opaque |= matches(arena, flag, WITHOUT_CODE);
  line->is_partial_link |= matches(arena, flag, "-r");
  line->chooses_contraction |= matches(arena, flag, "-ffp-contract=* -ffp-model=* -ffast-math -Ofast");
  if (matches(arena, flag, "-ffreestanding -fhosted")) line->is_freestanding = flag[2] == 'f';
  if (matches(arena, flag, "-fopenmp -fopenmp=* -fno-openmp")) line->has_openmp = flag[2] == 'o';
}

/* A header is precompiled, and not linked, also without -c. */
static bool is_header(Arena *arena, const char *word, const char *language) {
  return strcmp(language, "none") == 0 ? matches(arena, word, HEADERS) : matches(arena, language, "*-header");
}

static const char *find_obstacle(Arena *arena, const CommandLine *line) {
  Words flags = command_line_select(arena, line, ROLES_OF_FLAGS);
  for (int o = 0; o < COUNT_OF(OBSTACLES); o++)
    for (int f = 0; f < flags.count && (line->links || !OBSTACLES[o].needs_link); f++)
      if (matches(arena, flags.items[f], OBSTACLES[o].flags))
        return arena_format(arena, "%s (%s)", OBSTACLES[o].why, flags.items[f]);
  return NULL;
}

static void read_arguments(Arena *arena, CommandLine *line, Words flat) {
  const char *language = "none";
  bool has_input = false;
  for (int w = 0; w < flat.count; w++) {
    const char *word = flat.items[w];
    Role role = role_of(arena, word, language);
    PUSH(arena, line->words, (CommandWord){word, role, language});
    if (role & (ROLE_C_SOURCE | ROLE_OTHER_INPUT)) {
      has_input |= !is_header(arena, word, language);
      line->is_opaque |= is_special_file(word); /* a pipe can be read only once */
      continue;
    }
    note_flag(arena, line, word);
    const char *value = strlen(word) > 2 ? word + 2 : "";
    if (matches(arena, word, WITH_VALUE)) {
      if (w + 1 == flat.count) { /* it would swallow what we append */
        line->is_opaque = true;
        return;
      }
      value = flat.items[++w];
      PUSH(arena, line->words, (CommandWord){value, role, language});
    }
    if (role == ROLE_STAGE) line->links = false;
    if (role == ROLE_LANGUAGE) language = value;
    if (role == ROLE_OUTPUT) line->is_opaque |= is_special_file(value);
  }
  line->is_opaque |= !has_input;
}

CommandLine command_line_read(Arena *arena, Words given) {
  CommandLine line = {.links = true};
  int first = 0;
  do PUSH(arena, line.words, (CommandWord){given.items[first], ROLE_COMPILER});
  while (++first < given.count && matches(arena, given.items[first - 1], WRAPPERS) &&
         *given.items[first] != '-');
  Words flat = {0};
  int opened = 0;
  line.is_opaque =
      !open_response_files(arena, (Words){given.items + first, given.count - first}, &flat, &opened);
  /* Under these gcc appends to a dependency file in every run. */
  line.is_opaque |= getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
  read_arguments(arena, &line, flat);
  line.obstacle = find_obstacle(arena, &line);
  return line;
}

Words command_line_select(Arena *arena, const CommandLine *line, unsigned roles) {
  Words words = {0};
  for (int w = 0; w < line->words.count; w++)
    if (line->words.items[w].role & roles) PUSH(arena, words, line->words.items[w].text);
  return words;
}
