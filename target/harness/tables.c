#include "target/harness/tables.h"

#include <stdlib.h>
#include <string.h>

static const char types_source[] = {
#include "embedded/target/harness/runtime/tables.h.inc"
};
static const char compare_source[] = {
#include "embedded/target/harness/runtime/compare.h.inc"
};
static const char memory_source[] = {
#include "embedded/target/harness/runtime/memory.h.inc"
};
static const char invented_source[] = {
#include "embedded/target/harness/runtime/invented.c.inc"
};
static const char in_place_source[] = {
#include "embedded/target/harness/runtime/in_place.c.inc"
};

TableWriter tables_new(Arena *arena, const Unit *unit) {
  TableWriter tables = {arena, unit, .declarations = text_new(arena), text_new(arena), text_new(arena)};
  PUSH(arena, tables.shapes, "{SHAPE_BYTES, 1}");
  return tables;
}

/* A run of bit-fields is plain bytes up to the next field. */
static int64_t bit_field_bytes(const Type *record, int field) {
  int next = field + 1;
  while (next < record->field_count && record->fields[next].offset == record->fields[field].offset) next++;
  int64_t end = next < record->field_count ? record->fields[next].offset : record->size;
  return end - record->fields[field].offset;
}

static int largest_field(const Type *record) {
  int largest = 0;
  for (int f = 0; f < record->field_count; f++)
    if (record->fields[f].type->size > record->fields[largest].type->size) largest = f;
  return largest;
}

/* A struct that ends in a flexible array is taken to have room for this much of it. */
enum { FLEXIBLE_BYTES = 1 << 30 };

static const char *record_shape(TableWriter *tables, const Type *type) {
  Text parts = text_new(tables->arena);
  int count = 0, first = type->is_union ? largest_field(type) : 0;
  int64_t size = type->size;
  for (int rank = 0; rank < type->field_count; rank++) {
    int f = (first + rank) % type->field_count;
    const Field *field = &type->fields[f];
    bool is_flexible = field->type->kind == TYPE_ARRAY && !field->type->size && f + 1 == type->field_count;
    if (!field->type->size && !is_flexible) continue;
    int shape = field->is_bit_field ? 0 : tables_shape(tables, field->type);
    int64_t bytes = field->is_bit_field ? bit_field_bytes(type, f) : field->type->size;
    if (is_flexible) {
      size = FLEXIBLE_BYTES;
      bytes = size - field->offset;
    }
    text_format(&parts, "{%lld, %lld, %d}, ", (long long)field->offset,
                (long long)(shape ? bytes / type_innermost(field->type)->size : bytes), shape);
    count++;
  }
  return arena_format(tables->arena, "{SHAPE_PARTS, %lld, 0, (const Part[]){%s{0}}, %d}", (long long)size,
                      parts.bytes, count);
}

static const char *shape_text(TableWriter *tables, const Type *type) {
  long long bytes = type->size;
  switch (type->kind) {
  case TYPE_RECORD: return record_shape(tables, type);
  case TYPE_FLOAT: return arena_format(tables->arena, "{SHAPE_FLOAT, %lld}", bytes);
  case TYPE_POINTER:
    return arena_format(tables->arena, "{SHAPE_POINTER, %lld, %d}", bytes,
                        tables_shape(tables, type->element));
  case TYPE_COMPLEX:
    return arena_format(tables->arena, "{SHAPE_PARTS, %lld, 0, (const Part[]){{0, %lld, %d}}, 1}", bytes,
                        tables_shape(tables, type->element) ? 2 : bytes, tables_shape(tables, type->element));
  default: {
    const char *sign = type->is_signed ? "SIGNED" : "UNSIGNED";
    return arena_format(tables->arena, "{SHAPE_%s, %lld}",
                        type->is_enum || type->kind == TYPE_BOOL ? "FLAG" : sign, bytes);
  }
  }
}

static bool is_plain_bytes(const Type *type) {
  if (type->kind == TYPE_FLOAT)
    return type->size != 4 && type->size != 8 && strcmp(type->canonical, "long double") != 0;
  if (type->kind == TYPE_INTEGER) return type->size > 8;
  return type->kind == TYPE_OTHER || type->kind == TYPE_VOID || !type->size;
}

int tables_shape(TableWriter *tables, const Type *type) {
  type = type_innermost(type);
  if (is_plain_bytes(type)) return 0;
  uint64_t key = hash_mix(hash_string(type->canonical), 2 * (uint64_t)type->size + type->is_enum);
  const int *known = table_get(&tables->shape_indices, key);
  if (known) return *known;
  /* Numbered before it is described, since a struct may point to its like. */
  int index = tables->shapes.count;
  table_put(tables->arena, &tables->shape_indices, key, COPY(tables->arena, int, &index));
  PUSH(tables->arena, tables->shapes, "");
  const char *text = shape_text(tables, type);
  tables->shapes.items[index] = text;
  return index;
}

/* Whether a symbol of this name would collide with one that the runtime defines or calls. */
static bool is_taken(const TableWriter *tables, const char *name) {
  static const char data[] = " memory shapes subjects cases took_fast_path ";
  if (strstr(data, arena_format(tables->arena, " %s ", name))) return true;
  const char *sources[] = {compare_source, memory_source, invented_source},
             *call = arena_format(tables->arena, "%s(", name);
  for (int s = 0; s < COUNT_OF(sources); s++)
    for (const char *at = sources[s] + 1; (at = strstr(at, call)); at++)
      if (!is_identifier_byte(at[-1])) return true;
  return strstr(tables->declarations.bytes, arena_format(tables->arena, "(\"%s\")", name)) != NULL;
}

static void add_input(TableWriter *tables, const Variable *input) {
  const Var *variable = input->variable;
  long long size = variable->type->size;
  text_format(&tables->subjects, "    {\"%s\", %d, %lld, %d, %d},\n", variable->name,
              tables_shape(tables, variable->type), input->is_local ? size : 0, input->lives_on,
              input->is_scratch);
  /* Storage for a global, in case the file only declares it. */
  if (!input->is_local && size && !is_taken(tables, variable->name))
    text_format(&tables->declarations,
                "%schar loopgp_global_%s[%lld] __asm__(\"%s\") __attribute__((weak, aligned(64)));\n",
                variable->storage == STORAGE_THREAD ? "_Thread_local " : "", variable->name, size,
                variable->name);
}

void tables_add_subject(TableWriter *tables, const Inputs *inputs, int versions, bool is_tolerant) {
  int subject = tables->subject_count++;
  if (!inputs) {
    text_format(&tables->subjects, "  {.is_tolerant = %d},\n", is_tolerant);
    return;
  }
  text_add(&tables->subjects, "  {(const Input[]){\n");
  for (int v = 0; v < inputs->variables.count; v++) add_input(tables, &inputs->variables.items[v]);
  text_format(&tables->declarations, "void loopgp_globals_%d(void **, unsigned long *);\n", subject);
  text_format(&tables->subjects, "    {0}}, %d, loopgp_globals_%d, {", inputs->variables.count, subject);
  for (int version = 0; version < versions; version++) {
    text_format(&tables->declarations, "void loopgp_probe_%d_%d(void **);\n", subject, version);
    text_format(&tables->subjects, "loopgp_probe_%d_%d, ", subject, version);
  }
  text_format(&tables->subjects, "}, %d},\n", is_tolerant);
}

static void add_place(Text *out, const Place *place) {
  text_format(out, "{%d, %d, {", place->input, place->depth);
  for (int d = 0; d <= place->depth; d++) text_format(out, "%s%ld", d ? ", " : "", place->offsets[d]);
  text_add(out, "}}, ");
}

void tables_add_case(TableWriter *tables, const Trial *trial) {
  const Case *config = &trial->config;
  Text *out = &tables->cases;
  text_format(out, "  /* %d */ {%d, %d, %ld, %ld, %d, {", tables->case_count++, tables->subject_count - 1,
              config->style, config->reach, config->pitch, config->shares_rows);
  for (int t = 0; t < MAX_THREAD_COUNTS; t++) text_format(out, "%d, ", config->threads[t]);
  text_format(out, "}, %u, (const Poke[]){\n", config->seconds);
  for (const Poke *poke = config->pokes; poke < config->pokes + config->poke_count; poke++) {
    text_format(out, "    {%d, ", poke->kind);
    add_place(out, &poke->place);
    add_place(out, &poke->other);
    text_format(out, "%lld, %ld, %ld},\n", poke->value, poke->bytes, poke->count);
  }
  text_format(out, "    {0}}, %d},\n", config->poke_count);
}

/* Leaves out the lines that include its neighbours. */
static void add_source(Text *out, const char *source) {
  for (const char *include; (include = strstr(source, "#include \"")); source = strchr(include, '\n'))
    text_add_bytes(out, source, (size_t)(include - source));
  text_add(out, source);
}

Text tables_finish(const TableWriter *tables, Runtime runtime) {
  Text out = text_new(tables->arena);
  add_source(&out, types_source);
  add_source(&out, compare_source);
  if (runtime == RUNTIME_INVENTED) add_source(&out, memory_source);
  add_source(&out, runtime == RUNTIME_INVENTED ? invented_source : in_place_source);
  text_format(&out,
              "\n_Static_assert(sizeof(long) == %d && sizeof(void *) == %d,\n"
              "  \"the file was parsed for another target: give the compiler's target flags after --\");\n",
              tables->unit->long_bytes, tables->unit->pointer_bytes);
  text_format(&out, "%sstatic const Shape shapes[] = {\n", tables->declarations.bytes);
  for (int s = 0; s < tables->shapes.count; s++) text_format(&out, "  %s,\n", tables->shapes.items[s]);
  text_format(&out, "};\nstatic const Subject subjects[] = {\n%s};\n", tables->subjects.bytes);
  text_format(&out, "static const Case cases[] = {\n%s  {0}};\n", tables->cases.bytes);
  text_format(&out, "const Tables loopgp_tables = {shapes, subjects, %d, cases, %d};\n",
              tables->subject_count, tables->case_count);
  return out;
}

static void read_finding(Arena *arena, const char *line, Finding *findings, int case_count) {
  static const char *const outcomes[] = {" invalid ", " done ", " differs "};
  char *at = NULL;
  long index = strtol(line, &at, 10);
  if (at == line || index < 0 || index >= case_count) return;
  Finding finding = {.style = (int)strtol(at, &at, 10)};
  for (int o = 0; o < COUNT_OF(outcomes); o++)
    if (!strncmp(at, outcomes[o], strlen(outcomes[o]))) finding.outcome = FINDING_INVALID + o;
  if (!finding.outcome) return;
  finding.fast_versions = strtoul(strchr(at + 1, ' '), &at, 10);
  finding.number = strtod(at, &at);
  at += *at == ' ';
  finding.message = arena_substring(arena, at, strcspn(at, "\r\n"));
  findings[index] = finding;
}

const Finding *findings_read(Arena *arena, const char *output, int case_count) {
  Finding *findings = NEW_ARRAY(arena, Finding, case_count);
  for (const char *line = output, *end; (end = strchr(line, '\n')); line = end + 1)
    read_finding(arena, line, findings, case_count);
  return findings;
}
