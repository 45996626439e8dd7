#include "costmodel/appraisal.h"

#include "ast/print.h"

static void describe_kernel(Text *out, const Machine *machine, const KernelAppraisal *appraisal) {
  const Survey *survey = appraisal->survey;
  const FlatNest *flat = survey->flat;
  const Kernel *kernel = appraisal->kernel;
  CoreFeatures core = appraisal->core;
  TrafficFeatures sum = appraisal->traffic;
  int lanes = appraisal->lanes;
  const double *operations = core.step.operations;
  text_format(out, "%s\n  %.3g instances, %.2g%% at edges; %s%s\n",
              node_describe(out->arena, flat->region->unit, flat->region->statements[kernel->leader].body),
              survey->passes[kernel->leader].instances,
              100 * core.edge_instances / survey->passes[kernel->leader].instances,
              lanes < 0 ? "scalar" : "lanes along ",
              lanes < 0 ? ""
                        : nest_loop_label(out->arena, flat->nest, flat_tree(flat, kernel->leader, lanes)));
  text_format(out,
              "  core %.3g cycles: %.3g entries of %.3g steps; a step has %.3g adds, %.3g multiplies, %.3g "
              "divides, %.3g loads, "
              "%.3g stores, %.3g shuffles, %.3g live registers, a chain of %.3g cycles\n",
              core_cycles(machine, &core), core.entries, core.steps_per_entry, operations[WORK_ADD],
              operations[WORK_MULTIPLY], operations[WORK_DIVIDE], core.step.loads, core.step.stores,
              core.step.shuffles, core.live_registers, core.chain_cycles);
  text_format(out, "  traffic %.3g cycles:", traffic_price(machine, &sum).cycles);
  for (int level = 0; level < CACHE_LEVELS; level++)
    text_format(out, " L%d misses %.3g bytes in %.2g bursts,", level + 1, sum.missed_bytes[level],
                sum.missed_bursts[level]);
  text_format(out, " %.2g first-level TLB misses, %.2g page walks\n", sum.first_tlb_misses, sum.page_walks);
}

const char *appraisal_describe(Arena *arena, const Machine *machine, const Appraisal *appraisal) {
  Text text = text_new(arena);
  text_format(&text, "for %s\n", downstream_describe(arena, &machine->compiler, machine->vector_bytes));
  for (int k = 0; k < appraisal->kernels.count; k++)
    describe_kernel(&text, machine, &appraisal->kernels.items[k]);
  return text.bytes;
}
