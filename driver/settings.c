#include "driver/settings.h"

#include "base/team.h"
#include "costmodel/op_counts.h"
#include "parser/flag_table.h"

#include <string.h>

bool driver_flags(Arena *arena, const Options *options, const char *path, CompileFlags *flags,
                  Diagnostics *diagnostics) {
  *flags = options->input.known_flags ? *options->input.known_flags : (CompileFlags){0};
  if (options->input.known_flags) return true;
  if (options->input.build_directory &&
      !compile_flags_from_database(arena, options->input.build_directory, path, flags, diagnostics))
    return false;
  Strings all = {0};
  for (int k = 0; k < flags->flag_count; k++) PUSH(arena, all, flags->flags[k]);
  for (int k = 0; k < options->input.flags.count; k++) PUSH(arena, all, options->input.flags.items[k]);
  flags->flags = all.items;
  flags->flag_count = all.count;
  return true;
}

bool driver_machine(Arena *arena, const Options *options, Machine *machine, Diagnostics *diagnostics) {
  if (!machine_load(arena, options->fitness.target, machine, diagnostics)) return false;
  if (options->fitness.threads) machine->cores = (int)options->fitness.threads;
  return true;
}

bool driver_downstream(Arena *arena, const Options *options, const char *path, Downstream *compiler,
                       Diagnostics *diagnostics) {
  if (options->fitness.compiler) {
    *compiler = *options->fitness.compiler;
    return true;
  }
  CompileFlags flags;
  Flags read = {0};
  Words words = {0}, opened = {0};
  const char *command = options->evidence.cc;
  if (!driver_flags(arena, options, path, &flags, diagnostics)) return false;
  if (command) words_split(arena, command, &words);
  words_append(arena, &words, flags.flags, flags.flag_count);
  if (!flags_read(arena, words, flags.directory, &read, diagnostics)) return false;
  for (int f = 0; f < read.list.count; f++) PUSH(arena, opened, read.list.items[f].text);
  *compiler = downstream_read(compiler_family_of(command ? command : flags.compiler), opened, false);
  return true;
}

int driver_jobs(const Options *options) {
  return options->search.jobs ? (int)options->search.jobs : team_usable_cpus();
}

LiftOptions driver_lift_options(const Options *options) {
  return (LiftOptions){.reassociate = options->freedom.reassociate,
                       .no_privatize = options->freedom.no_privatize,
                       .assume_no_alias = options->freedom.alias != 0,
                       .keeps_constants_named = options->output.plain_if_unguarded,
                       .has_aliases = options->output.adds_aliases,
                       .sizes = options->fitness.sizes.items,
                       .size_count = options->fitness.sizes.count,
                       .first_line = options->input.first_line,
                       .last_line = options->input.last_line};
}

SearchOptions driver_search_options(const Options *options, const Machine *machine) {
  return (SearchOptions){.kind = (SearchKind)options->search.kind,
                         .seed = (uint64_t)options->search.seed,
                         .population = (int)options->search.population,
                         .generations = (int)options->search.generations,
                         .evaluations = options->search.evaluations,
                         .jobs = (int)options->search.jobs,
                         .operators = options->search.operators,
                         .names_operators = options->search.names_operators,
                         .selection = (Selection)options->search.selection,
                         .tournament = (int)options->search.tournament,
                         .crossover_rate = options->search.crossover_rate,
                         .mutation_rate = options->search.mutation_rate,
                         .elites = (int)options->search.elites,
                         .stall = (int)options->search.stall,
                         .grammar = options->search.grammar,
                         .max_length = (int)options->search.max_length,
                         .keep = options->evidence.tune ? (int)options->evidence.candidates : 0,
                         .checkpoints = options->search.checkpoints,
                         .starts = options->search.starts,
                         .start_count = options->search.start_count,
                         .keeps_scored = options->search.keeps_scored,
                         .machine = machine};
}

SearchOptions driver_region_search_options(const Options *options, const Machine *machine,
                                           const RegionDetails *region) {
  SearchOptions result = driver_search_options(options, machine);
  if (region->fitness->serial_cost && region->call_cycles == 0 &&
      calls_heavy_function(region->original->body))
    result.operators &= ~bit(operator_find("Inline", strlen("Inline")));
  return result;
}

bool driver_compiler_options(Arena *arena, Outcome *outcome, CompilerOptions *options) {
  CompileFlags flags;
  if (!driver_flags(arena, outcome->options, outcome->source->path, &flags, &outcome->diagnostics))
    return false;
  int skipped = outcome->options->input.parser_flag_count;
  *options = (CompilerOptions){outcome->options->evidence.cc, outcome->options->evidence.runner,
                               skipped ? flags.flags + skipped : flags.flags, flags.flag_count - skipped,
                               flags.directory};
  return true;
}
