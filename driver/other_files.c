#include "driver/other_files.h"

#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/preprocessing.h"
#include "ast/rewrite/portable.h"
#include "base/file.h"
#include "base/limits.h"
#include "driver/parse.h"
#include "loopir/lift/configuration.h"
#include "loopir/lift/lift.h"

#include <string.h>

enum { MOST_FILES_PARSED = 12 };

typedef struct {
  Arena *arena;
  LIST(Function *) callees;
} Wanted;

static void note_callee(const Node *node, void *context) {
  Wanted *wanted = context;
  Function *callee = (Function *)node->function;
  if (node->kind != NODE_CALL || callee->body || callee->is_from_system || callee->is_replaceable) return;
  for (int c = 0; c < wanted->callees.count; c++)
    if (wanted->callees.items[c] == callee) return;
  PUSH(wanted->arena, wanted->callees, callee);
}

static bool note_loop(const Node *node, void *wanted) {
  if (node->loop_number) summary_visit(node, note_callee, wanted);
  return !node->loop_number;
}

/* Whether the name is followed by parentheses and a brace, so that parsing the file is worth its time. */
static bool seems_to_define(const char *text, const char *name) {
  static const char BLANKS[] = " \t\r\n";
  for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
    const char *next = at + strlen(name);
    next += strspn(next, BLANKS);
    if (*next != '(' || (at > text && !strchr(" \t\r\n*", at[-1]))) continue;
    for (int depth = 0; *next && (depth += (*next == '(') - (*next == ')'));) next++;
    if (*next && strchr("{/", next[1 + strspn(next + 1, BLANKS)])) return true;
  }
  return false;
}

static bool may_define_any(const Wanted *wanted, const char *text) {
  for (int c = 0; c < wanted->callees.count; c++)
    if (!wanted->callees.items[c]->body && seems_to_define(text, wanted->callees.items[c]->name)) return true;
  return false;
}

static void import_from(Arena *arena, const Wanted *wanted, const Unit *other) {
  for (int f = 0; f < other->function_count; f++)
    for (int c = 0; c < wanted->callees.count; c++) {
      Function *callee = wanted->callees.items[c];
      if (callee->body || strcmp(callee->name, other->functions[f]->name) != 0) continue;
      const Function *copy = portable_copy(arena, other, other->functions[f]);
      if (copy && portable_fits(callee, copy)) *callee = *copy;
    }
}

void other_files_import(Arena *arena, const Unit *unit, const char *build_directory) {
  Arena *scratch = arena_new();
  Diagnostics unheard = {.arena = scratch};
  Wanted wanted = {scratch};
  for (int f = 0; f < unit->function_count; f++) node_visit(unit->functions[f]->body, note_loop, &wanted);
  Words files = wanted.callees.count ? files_in_database(scratch, build_directory, &unheard) : (Words){0};
  for (int f = 0, parsed = 0; f < files.count && parsed < MOST_FILES_PARSED; f++) {
    Text text = text_new(scratch);
    CompileFlags flags;
    if (!file_read(files.items[f], LIMIT_SOURCE_BYTES, &text, &unheard) ||
        !may_define_any(&wanted, text.bytes) ||
        !compile_flags_from_database(arena, build_directory, files.items[f], &flags, &unheard))
      continue;
    parsed++;
    const Source *source = source_new(arena, arena_string(arena, files.items[f]),
                                      arena_substring(arena, text.bytes, text.length), text.length);
    const Unit *other = parse_originals(arena, source, flags, false, &unheard);
    if (other) import_from(arena, &wanted, other);
  }
  arena_free(scratch);
}

static void add_alias(Text *text, const char *symbol, const Function *function) {
  text_format(text,
              "\nextern void %s(void) __attribute__((__alias__(\"%s\"), __visibility__(\"hidden\")));\n",
              symbol, function->name);
}

/* The compiler may take other branches of an #if than the parser did, so the symbol stands under the same
   conditions as a fast path would. */
static void add_symbol(Text *text, const Unit *unit, const Function *function) {
  bool is_plain = span_exists(function->body->span) && strcmp(function->name, "main") != 0;
  const Function *copy = is_plain ? portable_copy(text->arena, unit, function) : NULL;
  if (!copy || preprocessing_group_at(unit->preprocessing, function->body->span)) return;
  const Region *region =
      region_configure(text->arena, &(Region){unit, function, .span = function->body->span}, NULL);
  if (!region) return;
  text_add(text, "\n#if defined __GNUC__ && defined __ELF__");
  for (int c = 0; c < region->condition_count; c++) text_format(text, " && (%s)", region->conditions[c]);
  add_alias(text, copy->summary_symbol, function);
  text_add(text, "#endif\n");
}

const char *other_files_export(Arena *arena, const Unit *unit) {
  Text text = text_new(arena);
  for (int f = 0; f < unit->function_count; f++) add_symbol(&text, unit, unit->functions[f]);
  return text.bytes;
}

const char *other_files_aliases(Arena *arena, const Unit *unit, const char *output) {
  Text text = text_new(arena);
  for (int f = 0; unit->modes.interposes && f < unit->function_count; f++) {
    const char *symbol = arena_format(arena, ALIAS_PREFIX "%s", unit->functions[f]->name);
    if (strstr(output, arena_format(arena, " %s(void)", symbol)))
      add_alias(&text, symbol, unit->functions[f]);
  }
  return text.bytes;
}
