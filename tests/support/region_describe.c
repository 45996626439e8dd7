#include "tests/support/region_describe.h"

#include "ast/print.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Text text;
  const Region *region;
  const SourceLoop *loop; /* names the counters; others are shown as #depth */
} Dump;

static const char *spell(const Dump *dump, const Node *node) {
  const char *text = node_print(dump->text.arena, dump->region->unit, node);
  return text ? text : "?";
}

static const char *parameter_name(const Dump *dump, int index) {
  const char *text = spell(dump, dump->region->parameters[index].value.expression);
  return strchr(text, ' ') ? arena_format(dump->text.arena, "(%s)", text) : text;
}

static const char *counter_name(const Dump *dump, int depth) {
  const SourceLoop *loop = dump->loop;
  while (loop && loop->depth > depth) loop = loop->parent;
  return loop && loop->depth == depth ? loop->counter->name : arena_format(dump->text.arena, "#%d", depth);
}

/* `name` is empty for a constant. */
static void add_term(Dump *dump, int64_t coefficient, const char *name, bool *is_first) {
  if (!coefficient) return;
  text_add(&dump->text, coefficient < 0 ? (*is_first ? "-" : " - ") : (*is_first ? "" : " + "));
  if (llabs(coefficient) != 1 || !*name)
    text_format(&dump->text, "%lld%s", llabs(coefficient), *name ? "*" : "");
  text_add(&dump->text, name);
  *is_first = false;
}

static void add_affine(Dump *dump, const Affine *a) {
  bool is_first = true;
  FOR_EACH_BIT (c, affine_counters(a)) add_term(dump, a->counter[c], counter_name(dump, c), &is_first);
  FOR_EACH_BIT (p, affine_parameters(a)) add_term(dump, a->parameter[p], parameter_name(dump, p), &is_first);
  add_term(dump, a->constant, "", &is_first);
  if (is_first) text_add(&dump->text, "0");
}

static void add_monomial(Dump *dump, const Monomial *monomial, bool *is_first) {
  Text name = text_new(dump->text.arena);
  for (int f = 0; f < monomial->degree; f++)
    text_format(&name, "%s%s", f ? "*" : "", parameter_name(dump, monomial->factors[f]));
  add_term(dump, monomial->coefficient, name.bytes, is_first);
}

static void add_domain(Dump *dump, const Domain *domain) {
  text_add(&dump->text, " {");
  for (int c = 0; c < domain->constraint_count; c++) {
    if (c) text_add(&dump->text, ", ");
    add_affine(dump, &domain->constraints[c]);
    text_add(&dump->text, " >= 0");
  }
  text_add(&dump->text, "}");
}

static void add_evaluation(Dump *dump, const Invariant *invariant) {
  if (invariant->evaluated_in) text_add(&dump->text, " evaluated in");
  if (invariant->evaluated_in) add_domain(dump, invariant->evaluated_in);
  text_add(&dump->text, "\n");
}

static void add_array(Dump *dump, const Array *array) {
  static const char *const KINDS[] = {"memory", "variable", "rows", "anywhere"};
  text_format(&dump->text, "%s %s", KINDS[array->kind],
              array->variable ? array->variable->name : array->name);
  for (int d = 0; d < array->dimension_count; d++) {
    bool is_first = true;
    text_add(&dump->text, "[");
    for (int t = 0; t < array->strides[d].term_count; t++)
      add_monomial(dump, &array->strides[d].terms[t], &is_first);
    text_add(&dump->text, d && !bits_has(array->typed_dimensions, d) ? "]?" : "]");
  }
  if (array->is_unaliased) text_add(&dump->text, " unaliased");
  if (array->is_restrict) text_add(&dump->text, " restrict");
  if (array->is_temporary) text_format(&dump->text, " private to %d", array->private_depth);
  add_evaluation(dump, &array->base);
}

static void add_access(Dump *dump, const Access *access) {
  const Array *array = &dump->region->arrays[access->array];
  text_format(&dump->text, "  %s%s %s", access->is_certain ? "" : "may ",
              !access->writes ? "read"
              : access->reads ? "update"
                              : "write",
              array->variable ? array->variable->name : array->name);
  for (const Subscript *subscript = access->subscripts;
       subscript < access->subscripts + array->dimension_count; subscript++) {
    text_add(&dump->text, "[");
    if (subscript->has_low) add_affine(dump, &subscript->low);
    if (!subscript_is_exact(subscript)) text_add(&dump->text, "..");
    if (!subscript_is_exact(subscript) && subscript->has_high) add_affine(dump, &subscript->high);
    text_add(&dump->text, "]");
  }
  text_add(&dump->text, access->update ? " commutes\n" : "\n");
}

static void add_statement(Dump *dump, const char *label, const Statement *statement) {
  dump->loop = statement->loop;
  text_format(&dump->text, "%s %s", label,
              node_describe(dump->text.arena, dump->region->unit, statement->body));
  add_domain(dump, &statement->domain);
  text_add(&dump->text, statement->stays_on_thread ? " stays on its thread\n" : "\n");
  for (const Binding *binding = statement->bindings;
       binding && binding < statement->bindings + statement->binding_count; binding++)
    text_format(&dump->text, "  let %s = %s\n", binding->variable->name, spell(dump, binding->value));
  for (int a = 0; a < statement->access_count; a++) add_access(dump, &statement->accesses[a]);
  if (statement->interior) add_statement(dump, "interior", statement->interior);
  dump->loop = NULL;
}

static void add_fact(Dump *dump, const Fact *fact) {
  text_add(&dump->text, "fact ");
  if (fact->low != INT64_MIN) text_format(&dump->text, "%lld <= ", (long long)fact->low);
  for (int t = 0; t < fact->term_count; t++) {
    const Monomial *scale = &fact->terms[t].scale;
    bool is_first = true, is_scaled = scale->degree || scale->coefficient != 1;
    if (t) text_add(&dump->text, " + ");
    if (is_scaled) add_monomial(dump, scale, &is_first);
    if (is_scaled) text_add(&dump->text, "*(");
    add_affine(dump, &fact->terms[t].factor);
    if (is_scaled) text_add(&dump->text, ")");
  }
  if (fact->high != INT64_MAX) text_format(&dump->text, " <= %lld", (long long)fact->high);
  add_domain(dump, &fact->domain);
  text_add(&dump->text, "\n");
}

static void add_inspection(Dump *dump, const Inspection *inspection) {
  text_format(&dump->text, "inspect %s = %s %s for %s in ", parameter_name(dump, inspection->parameter),
              inspection->is_greatest ? "greatest" : "least", spell(dump, inspection->element),
              inspection->counter->name);
  add_affine(dump, &inspection->first);
  text_add(&dump->text, "..");
  add_affine(dump, &inspection->last);
  text_add(&dump->text, "\n");
}

const char *region_describe(Arena *arena, const Region *region) {
  Dump dump = {text_new(arena), region};
  for (int p = 0; p < region->parameter_count; p++) {
    text_format(&dump.text, "parameter %s", parameter_name(&dump, p));
    add_evaluation(&dump, &region->parameters[p].value);
  }
  for (int k = 0; k < region->loop_count; k++) {
    const SourceLoop *loop = dump.loop = region->loops[k];
    text_format(&dump.text, "loop L%d %s%s", loop->number, loop->counter->name,
                loop->is_downward ? " downward" : "");
    add_domain(&dump, &loop->domain);
    text_add(&dump.text, "\n");
  }
  dump.loop = NULL;
  for (int a = 0; a < region->array_count; a++) add_array(&dump, &region->arrays[a]);
  for (int s = 0; s < region->statement_count; s++) add_statement(&dump, "statement", &region->statements[s]);
  for (int f = 0; f < region->fact_count; f++) add_fact(&dump, &region->facts[f]);
  for (int i = 0; i < region->inspection_count; i++) add_inspection(&dump, &region->inspections[i]);
  for (int p = 0; p < region->pin_count; p++)
    text_format(&dump.text, "pin %s\n", spell(&dump, region->pins[p]));
  for (int p = 0; p < region->prologue_count; p++)
    text_format(&dump.text, "before %s\n", spell(&dump, region->prologue[p]));
  for (int e = 0; e < region->epilogue_count; e++)
    text_format(&dump.text, "after %s\n", spell(&dump, region->epilogue[e]));
  return dump.text.bytes;
}
