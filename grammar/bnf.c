/* Reads BNF. A rule starts a line with `<name> ::=` and runs to the next one. `|` parts its productions, `#`
   starts a comment, and quotes make any character a terminal. */
#include "grammar/bnf.h"

#include "base/spelling.h"
#include "base/table.h"
#include "grammar/bnf_check.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_GRAMMAR = 1 << 16, LARGEST_RANGE = 1024 };

static const char RANGE[] = "GE_RANGE:", LOOPS[] = "GE_RANGE:loops";

typedef struct {
  Arena *arena;
  const Source *source;
  Diagnostics *diagnostics;
  const char *at;
  LIST(Rule) rules;
  Table names; /* to the index of a rule */
  LIST(Production) productions;
  LIST(Symbol) symbols;
  bool has_gap; /* space came after the last symbol */
} Reader;

static Position here(const Reader *reader) {
  return source_position(reader->source, (uint32_t)(reader->at - reader->source->bytes));
}

static bool fail(const Reader *reader, Position position, const char *name, const char *text) {
  diagnose(reader->diagnostics, SEVERITY_ERROR, reader->source->path, position, name, "%s", text);
  return false;
}

static void skip_space(Reader *reader) {
  for (;; reader->has_gap = true) {
    size_t length = *reader->at == '#' ? strcspn(reader->at, "\r\n") : strspn(reader->at, " \t\r\n\f\v");
    if (!length) return;
    reader->at += length;
  }
}

/* The length of the `<name>` at `text`, or 0. */
static size_t name_length(const char *text) {
  size_t length = *text == '<' ? 1 + strcspn(text + 1, "<> \t\r\n\f\v") : 0;
  return length > 1 && text[length] == '>' ? length + 1 : 0;
}

/* The length of the `<name> ::=` at `text`, or 0. */
static size_t head_length(const char *text) {
  size_t length = name_length(text);
  if (length) length += strspn(text + length, " \t");
  return length && !strncmp(text + length, "::=", 3) ? length + 3 : 0;
}

static void add_symbol(Reader *reader, const char *text, size_t length, int rule) {
  if (reader->has_gap && reader->symbols.count)
    PUSH(reader->arena, reader->symbols, (Symbol){" ", -1, here(reader)});
  PUSH(reader->arena, reader->symbols,
       (Symbol){arena_substring(reader->arena, text, length), rule, here(reader)});
  reader->has_gap = false;
}

static bool read_symbol(Reader *reader) {
  const char *at = reader->at;
  size_t length = 0;
  if (*at == '<') {
    length = name_length(at);
    if (!length)
      return fail(reader, here(reader), "bad-grammar", "expected a name without spaces, such as <step>");
    add_symbol(reader, at, length, 0);
  } else if (*at == '"' || *at == '\'') {
    length = 2 + strcspn(at + 1, *at == '"' ? "\"\r\n" : "'\r\n");
    if (at[length - 1] != *at) return fail(reader, here(reader), "bad-grammar", "this quote is never closed");
    add_symbol(reader, at + 1, length - 2, -1);
  } else {
    length = strcspn(at, "<|#\"' \t\r\n\f\v");
    add_symbol(reader, at, length, -1);
  }
  reader->at += length;
  return true;
}

static void add_production(Reader *reader, const Symbol *symbols, int count) {
  PUSH(reader->arena, reader->productions,
       (Production){COPY_ARRAY(reader->arena, Symbol, symbols, count), count});
}

/* GE_RANGE:n gives the numbers below n, and GE_RANGE:loops those of the region's loops. */
static bool add_range(Reader *reader, Symbol symbol) {
  if (!strcmp(symbol.text, LOOPS)) {
    symbol.rule = 0;
    add_production(reader, &symbol, 1);
    return true;
  }
  char *end = NULL;
  long count = strtol(symbol.text + strlen(RANGE), &end, 10);
  if (*end || count < 1 || count > LARGEST_RANGE)
    return fail(
        reader, symbol.position, "bad-grammar",
        arena_format(reader->arena, "%s takes 'loops' or a number from 1 to %d", RANGE, LARGEST_RANGE));
  for (int i = 0; i < count; i++) {
    symbol.text = arena_format(reader->arena, "%d", i);
    add_production(reader, &symbol, 1);
  }
  return true;
}

/* As for PonyGE2, nothing between two bars is no production. */
static bool read_production(Reader *reader) {
  reader->symbols.count = 0;
  for (skip_space(reader); *reader->at && *reader->at != '|' && !head_length(reader->at); skip_space(reader))
    if (!read_symbol(reader)) return false;
  if (!reader->symbols.count) return true;
  if (reader->symbols.count == 1 && !strncmp(reader->symbols.items[0].text, RANGE, strlen(RANGE)))
    return add_range(reader, reader->symbols.items[0]);
  add_production(reader, reader->symbols.items, reader->symbols.count);
  return true;
}

static void add_rule(Reader *reader, Rule rule) {
  table_put(reader->arena, &reader->names, hash_string(rule.name),
            COPY(reader->arena, int, &reader->rules.count));
  rule.productions =
      COPY_ARRAY(reader->arena, Production, reader->productions.items, reader->productions.count);
  rule.production_count = reader->productions.count;
  reader->productions.count = 0;
  PUSH(reader->arena, reader->rules, rule);
}

static bool read_rule(Reader *reader) {
  if (!head_length(reader->at))
    return fail(reader, here(reader), "bad-grammar",
                "expected a rule, such as '<program> ::= L1 Interchange'");
  Rule rule = {arena_substring(reader->arena, reader->at, name_length(reader->at)), here(reader)};
  const int *earlier = table_get(&reader->names, hash_string(rule.name));
  if (earlier)
    return fail(reader, rule.position, "bad-grammar",
                arena_format(reader->arena, "%s is already defined on line %d; join the two with '|'",
                             rule.name, reader->rules.items[*earlier].position.line));
  reader->at += head_length(reader->at);
  Position start = here(reader);
  for (;; reader->at++) {
    if (!read_production(reader)) return false;
    if (*reader->at != '|') break;
  }
  if (!reader->productions.count)
    return fail(reader, start, "bad-grammar", "a production is missing here; write \"\" for an empty one");
  add_rule(reader, rule);
  return true;
}

static bool resolve(Reader *reader, Symbol *symbol) {
  if (symbol->rule < 0) return true;
  if (!strcmp(symbol->text, LOOPS) && !table_get(&reader->names, hash_string(LOOPS)))
    add_rule(reader, (Rule){LOOPS, symbol->position});
  const int *index = table_get(&reader->names, hash_string(symbol->text));
  if (index) {
    symbol->rule = *index;
    return true;
  }
  Spelling spelling = spelling_of(symbol->text, strlen(symbol->text));
  for (int i = 0; i < reader->rules.count; i++) spelling_consider(&spelling, reader->rules.items[i].name);
  const char *advice = spelling.nearest ? arena_format(reader->arena, "did you mean %s?", spelling.nearest)
                                        : "add a rule for it";
  return fail(reader, symbol->position, "undefined-symbol",
              arena_format(reader->arena, "%.60s is not defined; %s", symbol->text, advice));
}

static bool resolve_all(Reader *reader) {
  for (int i = 0; i < reader->rules.count; i++)
    for (int k = 0; k < reader->rules.items[i].production_count; k++) {
      Production production = reader->rules.items[i].productions[k];
      for (int s = 0; s < production.symbol_count; s++)
        if (!resolve(reader, (Symbol *)&production.symbols[s])) return false;
    }
  return true;
}

static bool read_rules(Reader *reader) {
  const Source *source = reader->source;
  if (source->length > LARGEST_GRAMMAR)
    return fail(reader, (Position){0}, "bad-grammar", "a grammar may have at most 64 KiB");
  for (; reader->at < source->bytes + source->length; reader->at++)
    if ((unsigned char)*reader->at < ' ' && (!*reader->at || !strchr("\t\r\n\f\v", *reader->at)))
      return fail(reader, here(reader), "bad-grammar", "a grammar is text, but this is a control character");
  reader->at = source->bytes + (strncmp(source->bytes, "\xef\xbb\xbf", 3) ? 0 : 3);
  skip_space(reader);
  do {
    if (!read_rule(reader)) return false;
  } while (*reader->at);
  return true;
}

const Grammar *grammar_parse(Arena *arena, const char *path, const char *text, size_t length,
                             Diagnostics *diagnostics) {
  const Source *source =
      source_new(arena, path, text, length > LARGEST_GRAMMAR ? LARGEST_GRAMMAR + 1 : length);
  Reader reader = {arena, source, diagnostics, source->bytes};
  if (!read_rules(&reader) || !resolve_all(&reader)) return NULL;
  Grammar grammar = {reader.rules.items, reader.rules.count, .hash = hash_bytes(0, text, length)};
  return grammar_check(arena, path, &grammar, diagnostics) ? COPY(arena, Grammar, &grammar) : NULL;
}
