#include "target/harness/probes.h"

#include "ast/print.h"

#include <string.h>

static bool is_spellable(const Type *type) {
  return !strstr(type->spelling, "(unnamed") && !strstr(type->spelling, "(anonymous");
}

/* A variable that the region does not use is declared all the same, for a sizeof inside a macro. */
static void declare_variable(Text *out, const Unit *unit, const Declaration *declaration) {
  const Var *variable = declaration->variable;
  const Type *type = variable->type;
  bool is_array = type->kind == TYPE_ARRAY;
  if (!declaration->is_used && (!is_spellable(type) || type_has_variable_length(type) || !type->size)) return;
  const char *spelling = is_spellable(type) || type->kind != TYPE_INTEGER ? type->spelling : type->canonical;
  const char *initializer = declaration->node ? node_print(out->arena, unit, declaration->node) : NULL;
  text_format(out, "%s__typeof__(%s) %s", is_array && variable->storage == STORAGE_STATIC ? "static " : "",
              spelling, variable->name);
  if (declaration->node && declaration->is_used)
    text_format(out, " = %s", initializer ? initializer : "loopgp_unprintable_initializer");
  else if (declaration->node && initializer)
    text_format(out, " = %s", initializer);
  else if (declaration->input >= 0 && is_array)
    text_format(out, "; __builtin_memcpy((void *)%s, loopgp_inputs[%d], sizeof %s)", variable->name,
                declaration->input, variable->name);
  else if (declaration->input >= 0)
    text_format(out, " = *(__typeof__(%s) *)loopgp_inputs[%d]", variable->name, declaration->input);
  text_add(out, ";\n");
}

static void store_variable(Text *out, const Inputs *inputs, const Declaration *declaration) {
  if (!declaration->variable || declaration->input < 0 ||
      !inputs->variables.items[declaration->input].lives_on)
    return;
  const char *name = declaration->variable->name;
  const Type *type = declaration->variable->type;
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD)
    text_format(out, "__builtin_memcpy(loopgp_inputs[%d], &%s, sizeof %s);\n", declaration->input, name,
                name);
  else if (!type->is_const)
    text_format(out, "*(__typeof__(%s) *)loopgp_inputs[%d] = %s;\n", name, declaration->input, name);
}

/* Each declaration opens a block, since it may hide an earlier one. */
static void add_probe(Text *out, const Inputs *inputs, int subject, int version, const char *text) {
  const Unit *unit = inputs->region->unit;
  text_format(out, "\nvoid loopgp_probe_%d_%d(void **loopgp_inputs) {\nextern void loopgp_fast_path(void);\n",
              subject, version);
  for (int d = 0; d < inputs->scope.count; d++) {
    const Declaration *declaration = &inputs->scope.items[d];
    text_add(out, "{ ");
    if (declaration->variable)
      declare_variable(out, unit, declaration);
    else
      text_format(out, "%s\n", source_text(out->arena, unit->source, declaration->node->span));
  }
  text_format(out, "{\n%s\n}\n", text);
  for (int d = inputs->scope.count - 1; d >= 0; d--) {
    store_variable(out, inputs, &inputs->scope.items[d]);
    text_add(out, "}");
  }
  text_add(out, "\n}\n");
}

/* At the end of the file, where a global that only a callee uses has been declared too. */
static void add_globals(Text *out, const Inputs *inputs, int subject) {
  text_format(out, "\nvoid loopgp_globals_%d(void **loopgp_inputs, unsigned long *loopgp_sizes) {\n",
              subject);
  for (int v = 0; v < inputs->variables.count; v++) {
    const char *name = inputs->variables.items[v].variable->name;
    if (!inputs->variables.items[v].is_local)
      text_format(out, "loopgp_inputs[%d] = (void *)&%s; loopgp_sizes[%d] = sizeof %s;\n", v, name, v, name);
  }
  text_add(out, "}\n");
}

uint64_t rewrite_hash(const Rewrite *rewrite) {
  const char *outlined = rewrite->outlined_text ? rewrite->outlined_text : "";
  return hash_bytes(hash_string(rewrite->text), outlined, strlen(outlined));
}

Edits probes_helper_edits(Arena *arena, const Unit *unit, const Rewrite *rewrites, int count) {
  Edits all = emit_edits(arena, unit, rewrites, count, &(EmitOptions){0}), helpers = {0};
  for (int e = 0; e < all.count; e++) {
    bool is_rewrite = false;
    for (int r = 0; r < count; r++) is_rewrite |= span_contains(all.items[e].span, rewrites[r].span);
    if (!is_rewrite) PUSH(arena, helpers, all.items[e]);
  }
  return helpers;
}

Text probes_apply(Arena *arena, const Unit *unit, Edits helpers, Edits others) {
  Edits merged = {0};
  for (int h = 0, o = 0; h < helpers.count || o < others.count;) {
    bool helper_is_next =
        o == others.count || (h < helpers.count && helpers.items[h].span.begin < others.items[o].span.begin);
    PUSH(arena, merged, helper_is_next ? helpers.items[h++] : others.items[o++]);
  }
  size_t length = 0;
  const char *bytes = emit_apply(arena, unit->source, merged, &length);
  Text out = text_new(arena);
  text_add_bytes(&out, bytes, length);
  text_add(&out, "\n");
  return out;
}

Text probes_program(Arena *arena, const Unit *unit, const Probed *subjects, int count, Edits helpers) {
  Edits probes = {0};
  for (int s = 0; s < count; s++) {
    Text text = text_new(arena);
    for (int version = 0; version < VERSION_COUNT; version++)
      if (subjects[s].versions[version])
        add_probe(&text, subjects[s].inputs, s, version, subjects[s].versions[version]);
    uint32_t end = subjects[s].inputs->region->function->span.end;
    PUSH(arena, probes, (Edit){{end, end}, text.bytes});
  }
  Text out = probes_apply(arena, unit, helpers, probes);
  for (int s = 0; s < count; s++) add_globals(&out, subjects[s].inputs, s);
  return out;
}

Command probes_compile_command(Arena *arena, const Compiler *compiler, const char *source, const char *object,
                               const char *const *more) {
  Command command =
      compiler_command(arena, compiler,
                       (const char *[]){"-fopenmp", "-Dmain=loopgp_unused_main", "-ffunction-sections",
                                        "-fdata-sections", "-c", compiler_path(arena, compiler, source), "-o",
                                        compiler_path(arena, compiler, object), NULL});
  for (; more && *more; more++) PUSH(arena, command.words, *more);
  return command;
}

Command probes_runtime_command(Arena *arena, const Compiler *compiler, const char *source,
                               const char *object) {
  return compiler_own_command(arena, compiler,
                              (const char *[]){"-std=gnu11", "-O1", "-ffp-contract=off", "-fPIC", "-w", "-c",
                                               compiler_path(arena, compiler, source), "-o",
                                               compiler_path(arena, compiler, object), NULL});
}

Command probes_link_command(Arena *arena, const Compiler *compiler, const char *object, const char *runtime,
                            const char *program) {
  return compiler_link_command(
      arena, compiler,
      (const char *[]){compiler_path(arena, compiler, object), compiler_path(arena, compiler, runtime),
                       "-fopenmp", "-Wl,--gc-sections", "-o", compiler_path(arena, compiler, program), NULL});
}
