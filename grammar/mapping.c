#include "grammar/mapping.h"

#include "base/text.h"

typedef struct {
  const Grammar *grammar;
  LoopNumbers loops;
  Chooser *choose;
  void *context;
  Text text;
  Sentence sentence;
  int symbol_count;
} Deriver;

static void credit(Deriver *deriver, const Symbol *symbol) {
  while ((size_t)deriver->sentence.terminals.count < deriver->text.length)
    PUSH(deriver->text.arena, deriver->sentence.terminals, symbol);
}

static bool expand(Deriver *deriver, const Symbol *symbol, int depth) {
  if (++deriver->symbol_count > MAX_DERIVATION_SYMBOLS) return false;
  if (symbol->rule < 0) {
    text_add(&deriver->text, symbol->text);
    credit(deriver, symbol);
    return true;
  }
  const Rule *rule = &deriver->grammar->rules[symbol->rule];
  int choices = rule->production_count ? rule->production_count : deriver->loops.count;
  int chosen = choices > 1 ? deriver->choose(deriver->context, rule, choices, depth) : choices - 1;
  if (chosen < 0 || depth == MAX_DERIVATION_DEPTH) return false;
  if (!rule->production_count) {
    text_format(&deriver->text, "%d", deriver->loops.numbers[chosen]);
    credit(deriver, symbol);
    return true;
  }
  const Production *production = &rule->productions[chosen];
  for (int i = 0; i < production->symbol_count; i++)
    if (!expand(deriver, &production->symbols[i], depth + 1)) return false;
  return true;
}

Sentence grammar_derive(Arena *arena, const Grammar *grammar, LoopNumbers loops, Chooser *choose,
                        void *context) {
  Deriver deriver = {grammar, loops, choose, context, text_new(arena)};
  Symbol start = {grammar->rules[0].name, 0, grammar->rules[0].position};
  if (expand(&deriver, COPY(arena, Symbol, &start), 0)) deriver.sentence.text = deriver.text.bytes;
  return deriver.sentence;
}

typedef struct {
  Codons codons;
  int taken;
} Tape;

static int choose_by_codon(void *context, const Rule *rule, int choices, int depth) {
  (void)rule, (void)depth;
  Tape *tape = context;
  if (tape->taken >= tape->codons.count * (1 + MAX_WRAPS)) return -1;
  return tape->codons.values[tape->taken++ % tape->codons.count] % choices;
}

bool grammar_map(Arena *arena, const Grammar *grammar, LoopNumbers loops, Codons codons, Program *program,
                 int *used) {
  Tape tape = {codons};
  const char *text = grammar_derive(arena, grammar, loops, choose_by_codon, &tape).text;
  *used = tape.taken < codons.count ? tape.taken : codons.count;
  Diagnostics ignored = {arena};
  return text && program_parse(arena, text, program, &ignored);
}
