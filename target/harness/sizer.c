#include "target/harness/sizer.h"

#include <fcntl.h>
#include <gelf.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct Sizer {
  const Compiler *compiler;
  Words target_flags;
  pthread_mutex_t lock; /* for what follows */
  Arena *arena;
  Table footprints; /* by the hash of the function's name and the text */
  int build_count;
};

static void release_sizer(void *data) {
  Sizer *sizer = data;
  pthread_mutex_destroy(&sizer->lock);
  arena_free(sizer->arena);
}

static bool find_target_flags(Arena *arena, Sizer *sizer, Diagnostics *diagnostics) {
  const Compiler *compiler = sizer->compiler;
  Command command = compiler_own_command(arena, compiler, (const char *[]){"-dumpmachine", NULL});
  ProcessResult result = process_run(arena, &command);
  if (!process_succeeded(&result)) {
    compiler_complain(arena, &command, &result, diagnostics);
    return false;
  }
  int length = (int)strcspn(result.output, "\r\n");
  if (length) PUSH(arena, sizer->target_flags, arena_format(arena, "--target=%.*s", length, result.output));
  words_append(arena, &sizer->target_flags, compiler->cc.items + 1, compiler->cc.count - 1);
  return true;
}

Sizer *sizer_new(Arena *arena, CompilerOptions options, const char *source_path, Diagnostics *diagnostics) {
  options.is_for_size = true;
  Sizer *sizer = NEW(arena, Sizer);
  sizer->compiler = compiler_new(arena, &options, source_path, diagnostics);
  if (!sizer->compiler || !find_target_flags(arena, sizer, diagnostics)) return NULL;
  (void)elf_version(EV_CURRENT);
  sizer->arena = arena_new();
  pthread_mutex_init(&sizer->lock, NULL);
  arena_defer(arena, release_sizer, sizer);
  return sizer;
}

Words sizer_target_flags(const Sizer *sizer) { return sizer->target_flags; }

/* gcc names its clones like f.part.0 and f.constprop.1. */
static int64_t function_bytes(Elf *elf, Elf_Scn *table, const GElf_Shdr *header, const char *function) {
  Elf_Data *data = elf_getdata(table, NULL);
  size_t length = strlen(function);
  int64_t bytes = 0;
  GElf_Sym symbol;
  for (int s = 0; data && gelf_getsym(data, s, &symbol); s++) {
    const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && name && !strncmp(name, function, length) &&
        (!name[length] || name[length] == '.'))
      bytes += (int64_t)symbol.st_size;
  }
  return bytes;
}

static Footprint read_sections(Elf *elf, size_t names, const char *function) {
  Footprint footprint = {0};
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(elf, names, header.sh_name);
    if (header.sh_type == SHT_SYMTAB) footprint.function = function_bytes(elf, section, &header, function);
    if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) && name &&
        strcmp(name, ".eh_frame") != 0)
      footprint.file += (int64_t)header.sh_size;
  }
  return footprint;
}

static Footprint read_object(const char *path, const char *function) {
  Footprint footprint = {.failure = "the compiler wrote no ELF object"};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return footprint;
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  size_t names = 0;
  if (elf && elf_kind(elf) == ELF_K_ELF && !elf_getshdrstrndx(elf, &names))
    footprint = read_sections(elf, names, function);
  elf_end(elf);
  close(file);
  return footprint;
}

static Footprint build(Arena *scratch, const Compiler *compiler, const Text *text, int number,
                       const char *function) {
  /* Names of one length keep __FILE__ from changing the size. */
  const char *name = arena_format(scratch, "%010d.c", number),
             *source = compiler_path(scratch, compiler, name);
  const char *object = arena_format(scratch, "%s.o", source);
  if (!compiler_write(scratch, compiler, name, text, &(Diagnostics){scratch}))
    return (Footprint){.failure = "a temporary file cannot be written"};
  Command command = compiler_command(scratch, compiler, (const char *[]){"-c", source, "-o", object, NULL});
  ProcessResult result = process_run(scratch, &command);
  Footprint footprint = process_succeeded(&result)
                            ? read_object(object, function)
                            : (Footprint){.failure = compiler_failure(scratch, &command, &result)};
  (void)remove(source);
  (void)remove(object);
  return footprint;
}

Footprint sizer_measure(Sizer *sizer, const Source *source, Edits edits, const char *function) {
  Arena *scratch = arena_new();
  size_t length = 0;
  const char *bytes = emit_apply(scratch, source, edits, &length);
  uint64_t key = hash_bytes(hash_string(function), bytes, length);
  pthread_mutex_lock(&sizer->lock);
  const Footprint *known = table_get(&sizer->footprints, key);
  int number = sizer->build_count++;
  pthread_mutex_unlock(&sizer->lock);
  if (!known) {
    Text text = text_new(scratch);
    text_add_bytes(&text, bytes, length);
    Footprint footprint = build(scratch, sizer->compiler, &text, number, function);
    pthread_mutex_lock(&sizer->lock);
    if (footprint.failure) footprint.failure = arena_string(sizer->arena, footprint.failure);
    known = COPY(sizer->arena, Footprint, &footprint);
    table_put(sizer->arena, &sizer->footprints, key, known);
    pthread_mutex_unlock(&sizer->lock);
  }
  arena_free(scratch);
  return *known;
}

double footprint_cost(Footprint before, Footprint after) {
  if (after.failure) return INFINITY;
  if (!before.function) return (double)after.file;
  return fmax((double)after.function, (double)(before.function + after.file - before.file));
}
