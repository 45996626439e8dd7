/* loopgp reads a file through libclang, which may take other branches than the compiler does, as under
   `#ifdef __clang__`. The guard pins values and types, but not what a macro does. */
#include "apps/launcher/launch.h"

#include "ast/flow/words.h"
#include "ast/node.h"

#include <ctype.h>
#include <string.h>

/* One #define, as the compiler has it, or the parser, or both. */
typedef struct Definition {
  const struct Definition *rival; /* another of the same name */
  const char *name, *text;
  bool is_own; /* from a file of the user's */
  bool is_compiled, is_parsed;
} Definition;

typedef struct {
  Arena *arena;
  const LaunchedFile *file;
  Table by_name, by_text;
  Table reached; /* words and functions */
  const char *disputed;
} Macros;

static Definition *define(Macros *macros, const char *name, const char *text) {
  uint64_t key = hash_string(name);
  for (const char *c = text; *c; c++)
    if (!isspace((unsigned char)*c)) key = hash_mix(key, (unsigned char)*c);
  Definition *definition = table_get(&macros->by_text, key);
  if (definition) return definition;
  definition = COPY(macros->arena, Definition,
                    (&(Definition){table_get(&macros->by_name, hash_string(name)), name, text}));
  table_put(macros->arena, &macros->by_text, key, definition);
  table_put(macros->arena, &macros->by_name, hash_string(name), definition);
  return definition;
}

static void read_compiled(Macros *macros) {
  static const char DEFINE[] = "#define ";
  bool is_own = false;
  for (char *rest = arena_string(macros->arena, macros->file->preprocessed.bytes); rest;) {
    const char *line = strsep(&rest, "\n");
    LineMarker marker = line_marker_read(macros->arena, line);
    if (marker.path) is_own = !marker.is_system && *marker.path != '<';
    if (strncmp(line, DEFINE, strlen(DEFINE)) != 0) continue;
    const char *name = line + strlen(DEFINE);
    size_t length = strcspn(name, " (");
    Definition *definition = define(macros, arena_substring(macros->arena, name, length), name + length);
    definition->is_compiled = true;
    definition->is_own |= is_own;
  }
}

static void read_parsed(Macros *macros, const Unit *unit) {
  for (int d = 0; d < unit->definitions.count; d++) {
    Definition *definition = define(macros, unit->definitions.items[d].name, unit->definitions.items[d].text);
    definition->is_parsed = definition->is_own = true;
  }
}

static bool is_new(Macros *macros, uint64_t key) {
  if (table_get(&macros->reached, key)) return false;
  table_put(macros->arena, &macros->reached, key, macros);
  return true;
}

/* Whether it is arithmetic on literals, which the guard pins where the proof used the value. */
static bool is_number(const char *text) {
  Span rest = {0, (uint32_t)strlen(text)}, word = {0};
  while (words_next(text, &rest, &word))
    if (!isdigit((unsigned char)text[word.begin])) return false;
  return strpbrk(text, "0123456789") && text[strspn(text, "( .")] != ')';
}

/* Follows the words of a text into the user's macros. */
static void reach(Macros *macros, const char *bytes, Span text) {
  LIST(const char *) pending = {0};
  for (;;) {
    for (Span word; words_next(bytes, &text, &word);) {
      uint64_t key = hash_string(arena_substring(macros->arena, bytes + word.begin, word.end - word.begin));
      if (!is_new(macros, key)) continue;
      for (const Definition *each = table_get(&macros->by_name, key); each; each = each->rival) {
        if (!each->is_own || is_number(each->text)) continue;
        if (!macros->disputed && each->is_compiled != each->is_parsed) macros->disputed = each->name;
        PUSH(macros->arena, pending, each->text);
      }
    }
    if (!pending.count) return;
    bytes = pending.items[--pending.count];
    text = (Span){0, (uint32_t)strlen(bytes)};
  }
}

/* The tree does not say where in the headers a function stands, so all but their directives counts. */
static void reach_headers(Macros *macros) {
  if (!is_new(macros, (uintptr_t)macros->file)) return;
  for (int k = 1; k < macros->file->inputs.count; k++) {
    bool is_continued = false;
    for (char *rest = arena_string(macros->arena, macros->file->inputs.items[k].text.bytes); rest;) {
      const char *line = strsep(&rest, "\n");
      size_t length = strcspn(line, "\r");
      bool is_directive = is_continued || line[strspn(line, " \t")] == '#';
      is_continued = is_directive && length && line[length - 1] == '\\';
      if (!is_directive) reach(macros, line, (Span){0, (uint32_t)strlen(line)});
    }
  }
}

static bool reach_callee(const Node *node, void *context) {
  Macros *macros = context;
  const Function *callee = node->kind == NODE_CALL ? node->function : NULL;
  if (!callee || callee->is_from_system || !callee->body || !is_new(macros, (uintptr_t)callee)) return true;
  if (span_exists(callee->span))
    reach(macros, macros->file->bytes.bytes, callee->span);
  else
    reach_headers(macros);
  node_visit(callee->body, reach_callee, macros);
  return true;
}

static const char *region_obstacle(Macros *macros, const Function *function, Span region) {
  static const char *const OF_PLACE[] = {"__LINE__", "__COUNTER__"};
  macros->reached = (Table){0};
  reach(macros, macros->file->bytes.bytes, region);
  for (int k = 0; k < COUNT_OF(OF_PLACE); k++)
    if (table_get(&macros->reached, hash_string(OF_PLACE[k])))
      return arena_format(macros->arena, "a copy of a nest in `%s` would change the value of %s",
                          function->name, OF_PLACE[k]);
  /* What the rest of the function reads and writes is part of the proof too. */
  reach(macros, macros->file->bytes.bytes, function->body->where);
  node_visit(function->body, reach_callee, macros);
  if (!macros->disputed) return NULL;
  return arena_format(macros->arena,
                      "`%s` may depend on `%s`, which the compiler and loopgp's parser define differently",
                      function->name, macros->disputed);
}

const char *macro_obstacle(Arena *arena, const LaunchedFile *file, const Outcome *outcome) {
  Macros macros = {arena, file};
  read_compiled(&macros);
  read_parsed(&macros, outcome->unit);
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count; r++) {
      const RegionOutcome *region = &function->regions.items[r];
      const char *obstacle =
          region->is_rewritten ? region_obstacle(&macros, function->function, region->span) : NULL;
      if (obstacle) return obstacle;
    }
  }
  return NULL;
}
