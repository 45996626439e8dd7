#include "grammar/bnf_check.h"

#include "grammar/mapping.h"

enum { ENDLESS = 1 << 20 };

static int depth_of(const Grammar *grammar, const Production *production) {
  int depth = 0;
  for (int i = 0; i < production->symbol_count; i++) {
    int rule = production->symbols[i].rule;
    if (rule >= 0 && grammar->rules[rule].least_depth > depth) depth = grammar->rules[rule].least_depth;
  }
  return depth < ENDLESS ? depth + 1 : ENDLESS;
}

static bool may_recur(const Production *production, const bool *is_finite) {
  for (int i = 0; i < production->symbol_count; i++)
    if (production->symbols[i].rule >= 0 && !is_finite[production->symbols[i].rule]) return true;
  return false;
}

/* Both properties spread from the terminals upward until nothing changes. */
static void measure(Arena *arena, Grammar *grammar) {
  bool *is_finite = NEW_ARRAY(arena, bool, grammar->rule_count);
  for (int i = 0; i < grammar->rule_count; i++)
    grammar->rules[i].least_depth = grammar->rules[i].production_count ? ENDLESS : 1;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (int i = 0; i < grammar->rule_count; i++) {
      Rule *rule = &grammar->rules[i];
      bool is_recursive = false;
      for (Production *at = rule->productions; at != rule->productions + rule->production_count; at++) {
        at->least_depth = depth_of(grammar, at);
        at->is_recursive = may_recur(at, is_finite);
        is_recursive |= at->is_recursive;
        has_changed |= at->least_depth < rule->least_depth;
        if (at->least_depth < rule->least_depth) rule->least_depth = at->least_depth;
      }
      has_changed |= is_finite[i] == is_recursive;
      is_finite[i] = !is_recursive;
    }
  }
}

/* A production of a rule. */
typedef struct {
  int rule, production;
} Choice;

/* The choices that lead from the start to one production, last first. */
typedef struct {
  const Grammar *grammar;
  LIST(Choice) pending;
} Way;

static int choose_way(void *context, const Rule *rule, int choices, int depth) {
  (void)choices, (void)depth;
  Way *way = context;
  if (way->pending.count && rule == &way->grammar->rules[way->pending.items[way->pending.count - 1].rule])
    return way->pending.items[--way->pending.count].production;
  int shallowest = 0;
  while (shallowest < rule->production_count &&
         rule->productions[shallowest].least_depth != rule->least_depth)
    shallowest++;
  return shallowest;
}

typedef struct {
  Arena *scratch;
  const char *path;
  Grammar *grammar;
  Diagnostics *diagnostics;
  Choice *parents; /* for each rule, a production that leads to it; rule -1 while none is known */
} Checker;

static Sentence sentence_with(const Checker *checker, Choice choice) {
  Way way = {checker->grammar};
  for (;; choice = checker->parents[choice.rule]) {
    if (checker->grammar->rules[choice.rule].production_count > 1)
      PUSH(checker->scratch, way.pending, choice);
    if (!choice.rule) break;
  }
  return grammar_derive(checker->scratch, checker->grammar, (LoopNumbers){(const int[]){1}, 1}, choose_way,
                        &way);
}

/* Derives a short sentence that uses the production, and blames the symbol that wrote what is wrong in it. */
static bool check_production(const Checker *checker, Choice choice) {
  const Rule *rule = &checker->grammar->rules[choice.rule];
  arena_reset(checker->scratch);
  Sentence sentence = sentence_with(checker, choice);
  if (!sentence.text) {
    diagnose(checker->diagnostics, SEVERITY_ERROR, checker->path, rule->position, "bad-grammar",
             "%s needs more than the %d levels and %d symbols that a derivation may have", rule->name,
             MAX_DERIVATION_DEPTH, MAX_DERIVATION_SYMBOLS);
    return false;
  }
  Program program;
  Diagnostics faults = {checker->scratch};
  if (!program_parse(checker->scratch, sentence.text, &program, &faults)) {
    const Diagnostic *fault = faults.list.items;
    int at = fault->position.column - 1;
    Position position =
        at < sentence.terminals.count ? sentence.terminals.items[at]->position : rule->position;
    diagnose(checker->diagnostics, SEVERITY_ERROR, checker->path, position, fault->name, "in '%.60s': %s",
             sentence.text, fault->text);
    return false;
  }
  for (int i = 0; i < program.count; i++)
    if (!step_is_anchor(program.steps[i])) checker->grammar->operators |= bit(program.steps[i].op);
  return true;
}

/* Breadth first, so that the way to each rule is short. */
static bool check_reachable(Arena *arena, const Checker *checker) {
  LIST(int) queue = {0};
  PUSH(arena, queue, 0);
  for (int next = 0; next < queue.count; next++) {
    const Rule *rule = &checker->grammar->rules[queue.items[next]];
    for (Choice choice = {queue.items[next]}; choice.production < rule->production_count;
         choice.production++) {
      if (!check_production(checker, choice)) return false;
      const Production *production = &rule->productions[choice.production];
      for (int i = 0; i < production->symbol_count; i++) {
        int child = production->symbols[i].rule;
        if (child <= 0 || checker->parents[child].rule >= 0) continue;
        checker->parents[child] = choice;
        PUSH(arena, queue, child);
      }
    }
  }
  return true;
}

/* Follows endless symbols into the cycle that is to blame. */
static const Rule *culprit_of(const Grammar *grammar, const Rule *rule) {
  for (int steps = 0; steps < grammar->rule_count; steps++) {
    const Symbol *symbol = rule->productions[0].symbols;
    while (symbol->rule < 0 || grammar->rules[symbol->rule].least_depth < ENDLESS) symbol++;
    rule = &grammar->rules[symbol->rule];
  }
  return rule;
}

bool grammar_check(Arena *arena, const char *path, Grammar *grammar, Diagnostics *diagnostics) {
  measure(arena, grammar);
  Checker checker = {NULL, path, grammar, diagnostics, NEW_ARRAY(arena, Choice, grammar->rule_count)};
  for (int i = 0; i < grammar->rule_count; i++) {
    checker.parents[i].rule = -1;
    if (grammar->rules[i].least_depth < ENDLESS) continue;
    const Rule *culprit = culprit_of(grammar, &grammar->rules[i]);
    diagnose(diagnostics, SEVERITY_ERROR, path, culprit->position, "endless-rule",
             "%s never ends; give it a production that does not lead back to it", culprit->name);
    return false;
  }
  checker.scratch = arena_new();
  bool is_sound = check_reachable(arena, &checker);
  arena_free(checker.scratch);
  for (int i = 1; is_sound && i < grammar->rule_count; i++)
    if (checker.parents[i].rule < 0)
      diagnose(diagnostics, SEVERITY_WARNING, path, grammar->rules[i].position, "unused-rule",
               "%s cannot be reached from the first rule, %s", grammar->rules[i].name,
               grammar->rules[0].name);
  return is_sound;
}
