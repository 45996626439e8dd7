/* The grammar that follows from the operator table. */
#include "grammar/bnf.h"

#include "base/text.h"
#include "loopir/ops/operator.h"

enum { MOST_PLAIN_VALUES = 4 };

static void add_names(Text *text, Bits operators) {
  FOR_EACH_BIT (op, operators) {
    const Operator *entry = operator_at(op);
    text_add(text, op == bits_first(operators) ? " " : " | ");
    text_format(text, entry->max_arguments ? "<%s>" : "%s", entry->name);
  }
  text_add_char(text, '\n');
}

static void add_arguments(Text *text, const Operator *entry) {
  text_format(text, "\n<%s> ::= %s", entry->name, entry->name);
  for (int count = 1; count <= entry->max_arguments; count++) {
    text_format(text, "%s| %s", entry->max_arguments > 1 ? "\n    " : " ", entry->name);
    for (int i = 0; i < count; i++) text_format(text, "%c<%s_value>", i ? ',' : '(', entry->name);
    text_add_char(text, ')');
  }
  text_format(text, "\n<%s_value> ::=", entry->name);
  for (int i = 0; i < (entry->usual_count ? entry->usual_count : MOST_PLAIN_VALUES); i++) {
    int value = entry->usual_count ? entry->usual[i] : entry->least + i;
    if (value <= entry->greatest) text_format(text, "%s %d", i ? " |" : "", value);
  }
  text_add_char(text, '\n');
}

const char *grammar_default_text(Arena *arena, Bits operators) {
  Bits moves = 0;
  for (int op = 0; op < operator_count(); op++)
    if (operator_at(op)->is_move) moves |= bit(op);
  Bits transformations = operators & bits_below(operator_count()) & ~moves;
  Text text = text_new(arena);
  text_add(&text, "# loopgp grammar 1\n"
                  "<program> ::= <segment> | <segment> <program>\n"
                  "<segment> ::= L<loop> <steps>\n"
                  "<loop> ::= GE_RANGE:loops\n"
                  "<steps> ::= <step> | <step> <steps>\n");
  text_add(&text, transformations ? "<step> ::= <transformation> | <move> <step>\n" : "<step> ::= <move>\n");
  text_add(&text, "<move> ::=");
  add_names(&text, moves);
  if (!transformations) return text.bytes;
  text_add(&text, "<transformation> ::=");
  add_names(&text, transformations);
  FOR_EACH_BIT (op, transformations) {
    if (operator_at(op)->max_arguments) add_arguments(&text, operator_at(op));
  }
  return text.bytes;
}

const Grammar *grammar_default(Arena *arena, Bits operators) {
  Text text = text_new(arena);
  text_add(&text, grammar_default_text(arena, operators));
  Diagnostics diagnostics = {arena};
  return grammar_parse(arena, "<default grammar>", text.bytes, text.length, &diagnostics);
}
