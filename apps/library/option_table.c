#include "apps/library/option_table.h"
#include "base/limits.h"
#include "driver/models.h"
#include "driver/searches.h"
#include "gp/search.h"

static const char *selection_choice(int index) {
  return index == SELECTION_TOURNAMENT ? "tournament" : index == SELECTION_ROULETTE ? "roulette" : NULL;
}

static const char *model_choice(int index) { return model_at(index) ? model_at(index)->name : NULL; }

static const char *operator_choice(int index) {
  return index < operator_count() ? operator_at(index)->name : NULL;
}

static const char *alias_choice(int index) { return index == 0 ? "checked" : index == 1 ? "none" : NULL; }

#define SWITCH(name) set_switch, offsetof(Options, name)
#define STRING(name) set_string, offsetof(Options, name)
#define INTEGER(name, least, greatest) set_integer, offsetof(Options, name), least, greatest
#define REAL(name, least, greatest) set_real, offsetof(Options, name), least, greatest
#define CHOICE(name, names) set_choice, offsetof(Options, name), .choice = names
#define COMMAND_LINE .is_for_command_line = true

/* clang-format off */
static const Option OPTIONS[] = {
  {"Input", "include-directory", 'I', "DIR", "search DIR for headers", add_compiler_flag},
  {"Input", "define", 'D', "NAME[=VALUE]", "define a macro", add_compiler_flag},
  {"Input", "undefine", 'U', "NAME", "undefine a macro", add_compiler_flag},
  {"Input", "std", 0, "STANDARD", "the language standard, also as -std=c99; the output keeps to it", add_compiler_flag},
  {"Input", "build-path", 'p', "DIR", "take each file's flags from DIR/compile_commands.json", STRING(input.build_directory)},
  {"Input", "assume-filename", 0, "FILE", "the path that standard input stands for", STRING(command.assume_filename), COMMAND_LINE},
  {"Input", "function", 0, "NAME", "work only on this function; may be repeated", add_functions},
  {"Input", "lines", 0, "A:B", "work only on nests that touch these lines", set_lines},

  {"Output", "output", 'o', "FILE", "write the result to FILE instead of standard output", STRING(command.output), COMMAND_LINE},
  {"Output", "in-place", 'i', NULL, "rewrite the input files", SWITCH(command.in_place), COMMAND_LINE},
  {"Output", "diff", 0, NULL, "print the changes as a unified diff", SWITCH(command.diff), COMMAND_LINE},
  {"Output", "explain", 0, NULL, "show each nest before and after, and every loop's verdict", SWITCH(output.explain)},
  {"Output", "report", 0, "FILE", "write a report, in the format that FILE's extension names; may be repeated", add_report},
  {"Output", "line-directives", 0, NULL, "keep the input's line numbers with #line", SWITCH(output.line_directives)},
  {"Output", "restore", 0, NULL, "turn rewritten nests back into their originals", SWITCH(output.restore)},
  {"Output", "check", 0, NULL, "change nothing, and fail if a rewritten nest is stale or was edited", SWITCH(command.check), COMMAND_LINE},
  {"Output", "force", 0, NULL, "replace or restore a rewritten nest even if that may drop an edit to it", SWITCH(output.force)},
  {"Output", "runtime-header", 0, "FILE", "write the helpers to FILE, and include that in place of a copy in each file", STRING(output.runtime_header)},
  {"Output", "quiet", 'q', NULL, "print only warnings and errors", SWITCH(command.quiet), COMMAND_LINE},

  {"Search", "search", 0, "KIND", "how to search (default: gp)", CHOICE(search.kind, search_kind_name)},
  {"Search", "seed", 0, "N", "the random seed (default: 1)", INTEGER(search.seed, 0, 9e18)},
  {"Search", "population", 0, "N", "programs in a generation (default: grows with the region)", INTEGER(search.population, 2, 1e6)},
  {"Search", "generations", 0, "N", "the most generations", INTEGER(search.generations, 1, 1e6)},
  {"Search", "evaluations", 0, "N", "the most programs to score for each region", INTEGER(search.evaluations, 1, 1e12)},
  {"Search", "jobs", 'j', "N", "threads to search with (default: all cores); never changes the result", INTEGER(search.jobs, 1, 1024)},
  {"Search", "ops", 0, "A,B,...", "use only these transformations", set_operators, .choice = operator_choice},
  {"Search", "apply", 0, "PROGRAM", "run this program instead of searching", set_program},
  {"Search", "grammar", 0, "FILE", "evolve only programs of this BNF grammar; implies --search ge", set_grammar},
  {"Search", "selection", 0, "KIND", "how parents are chosen (default: tournament)", CHOICE(search.selection, selection_choice)},
  {"Search", "tournament", 0, "N", "programs in a tournament (default: 3)", INTEGER(search.tournament, 1, 1000)},
  {"Search", "crossover-rate", 0, "P", "the chance that a child has two parents (default: 0.2 for gp, else 0.5)", set_rate, offsetof(Options, search.crossover_rate), 0, 1},
  {"Search", "mutation-rate", 0, "P", "the chance that a child is mutated (default: 0.9)", set_rate, offsetof(Options, search.mutation_rate), 0, 1},
  {"Search", "elites", 0, "N", "parents that may outlive a generation (default: all for gp, else a quarter)", set_count_or_none, offsetof(Options, search.elites), 0, 1e6},
  {"Search", "stall", 0, "N", "stop after N generations without a gain; 0 never stops", set_count_or_none, offsetof(Options, search.stall), 0, 1e6},
  {"Search", "max-length", 0, "N", "transformations in a program of --search exhaustive (default: 2)", INTEGER(search.max_length, 1, 64)},
  {"Search", "checkpoint", 0, "DIR", "save each search in DIR, and resume it from there", set_checkpoints, offsetof(Options, search.checkpoints)},
  {"Search", "start-from", 0, "FILE|PROGRAM", "start with this program, or those of a list, report, export or checkpoint; may be repeated", add_starts},
  {"Search", "objectives", 0, "A,B,...", "find the Pareto front over some of time, size, memory and object; implies --search nsga2", set_objectives, .choice = objective_name},
  {"Search", "export", 0, "FILE", "write every program that was scored to FILE, as tab-separated values", set_export, offsetof(Options, command.export), COMMAND_LINE},
  {"Search", "keep-scored", 0, NULL, "list every program that was scored in the JSON report", SWITCH(search.keeps_scored)},

  {"Fitness", "model", 0, "MODEL", "what a program is scored by (default: machine)", set_model, offsetof(Options, fitness.model), .choice = model_choice},
  {"Fitness", "fitness-timeout", 0, "SECONDS", "how long your own fitness may take for one candidate; 0 is no limit (default: 60)", REAL(fitness.seconds, 0, 1e6)},
  {"Fitness", "target", 0, "NAME|FILE", "the machine to optimize for (default: host)", STRING(fitness.target)},
  {"Fitness", "threads", 0, "N", "the threads that the result will run on (default: the target's cores)", INTEGER(fitness.threads, 1, 65536)},
  {"Fitness", "param", 0, "NAME=N", "a typical value of a size, such as n=512; may be repeated", add_sizes},
  {"Fitness", "trip-count", 0, "N", "iterations of every loop under --model steps (default: 100)", REAL(fitness.trip_count, 1, 1e9)},
  {"Fitness", "overhead", 0, "N", "cost of a parallel loop under --model steps (default: 10)", REAL(fitness.overhead, 0, 1e12)},
  {"Fitness", "weights", 0, "FILE", "what `loopgp train` wrote, for --model learned or corrected (default: the shipped)", set_weights},
  {"Fitness", "profile", 0, "FILE", "take sizes and times from this profile, or for those models counts from a .gcov file; may be repeated", add_profile},
  {"Fitness", "profile-generate", 0, NULL, "rewrite nothing, and make the program record a profile in $LOOPGP_PROFILE or loopgp.profile", SWITCH(output.records_profile)},

  {"Freedom", "alias", 0, "MODE", "whether arrays are tested for overlap (default: checked)", CHOICE(freedom.alias, alias_choice)},
  {"Freedom", "reassociate", 0, NULL, "let floating-point sums change their order, and so their last bits", SWITCH(freedom.reassociate)},
  {"Freedom", "no-privatize", 0, NULL, "give no iteration its own copy of a temporary", SWITCH(freedom.no_privatize)},
  {"Freedom", "min-work", 0, "N|auto", "run the original below N statement instances (default: auto; with --apply, 0)", set_min_work},

  {"Evidence", "verify", 0, NULL, "build and run each rewrite beside its original, and fail if they differ", SWITCH(evidence.verify)},
  {"Evidence", "tune", 0, NULL, "time the best few programs and the original, and keep the fastest", SWITCH(evidence.tune)},
  {"Evidence", "candidates", 0, "K", "how many programs --tune times (default: 4)", INTEGER(evidence.candidates, 1, 1000)},
  {"Evidence", "cc", 0, "COMMAND", "the compiler to verify and time with (default: $CC, or cc)", STRING(evidence.cc)},
  {"Evidence", "runner", 0, "COMMAND", "run what that compiler builds through this, such as an emulator", STRING(evidence.runner)},

  {"Launcher", "cache-dir", 0, "DIR", "where results are kept (default: $LOOPGP_CACHE_DIR, or ~/.cache/loopgp)", STRING(launcher.cache_directory), COMMAND_LINE, .command = "cc"},
  {"Launcher", "cache-size", 0, "MB", "the most that the cache may hold (default: 500)", INTEGER(launcher.cache_megabytes, 1, 1e9), COMMAND_LINE, .command = "cc"},
  {"Launcher", "verbose", 0, NULL, "tell of every file and loop, also of those that stay", SWITCH(launcher.verbose), COMMAND_LINE, .command = "cc"},

  {"Research", "seeds", 0, "N", "searches of each kind, from --seed on (default: 10)", INTEGER(research.seeds, 1, 10000), COMMAND_LINE, .command = "headroom"},
  {"Research", "inputs", 0, "DIR", "the folder that the plan's paths start from (default: the plan's)", STRING(research.inputs), COMMAND_LINE, .command = "experiment"},
  {"Research", "retry", 0, NULL, "repeat the runs that failed", SWITCH(research.retry), COMMAND_LINE, .command = "experiment"},
  {"Research", "slurm", 0, NULL, "submit the runs as a job array, and wait for it", SWITCH(research.slurm), COMMAND_LINE, .command = "experiment"},
  {"Research", "shard", 0, "K/N", "do only the K-th of N shares of the runs, and write no tables", STRING(research.shard), COMMAND_LINE, .command = "experiment"},

  {"Training", "generated", 0, "N", "nests to generate and time (default: 80)", set_count_or_none, offsetof(Options, training.generated), 0, 1e5, COMMAND_LINE, .command = "train"},
  {"Training", "versions", 0, "N", "programs to time on each nest (default: 30)", INTEGER(training.versions, 3, 10000), COMMAND_LINE, .command = "train"},
  {"Training", "samples", 0, "FILE", "learn also from the times in FILE, and keep new ones there", STRING(training.samples), COMMAND_LINE, .command = "train"},
  {"Training", "cross-validate", 0, NULL, "print how well each nest is ranked when it is left out", SWITCH(training.cross_validate), COMMAND_LINE, .command = "train"},

  {"Simulation", "json", 0, NULL, "print the counts as JSON", SWITCH(simulation.json), COMMAND_LINE, .command = "simulate"},
  {"Simulation", "sweep", 0, "N", "also run each rewrite on 1, 2, 4, ... up to N cores", INTEGER(simulation.sweep, 1, LIMIT_SIMULATED_CORES), COMMAND_LINE, .command = "simulate"},
  {"Simulation", "plot", 0, "FILE", "draw the sweep's speedups as SVG (default sweep: 64)", STRING(simulation.plot), COMMAND_LINE, .command = "simulate"},
  {"Simulation", "data", 0, "DIR", "take a variable's or array's bytes from the file of its name in DIR", STRING(simulation.data_directory), COMMAND_LINE, .command = "simulate"},

  {"General", "help", 'h', NULL, "print this help", SWITCH(command.help), COMMAND_LINE},
  {"General", "version", 0, NULL, "print the version", SWITCH(command.version), COMMAND_LINE},
};
/* clang-format on */

const Option *option_at(int index) { return index < COUNT_OF(OPTIONS) ? &OPTIONS[index] : NULL; }

LoopgpOptions *loopgp_options_new(void) {
  Arena *arena = arena_new();
  Options defaults = {.arena = arena,
                      .search.seed = 1,
                      .search.operators = bits_below(operator_count()),
                      .fitness.target = "host",
                      .fitness.trip_count = 100,
                      .fitness.overhead = 10,
                      .fitness.seconds = 60,
                      .freedom.min_work = MIN_WORK_UNSET};
  return COPY(arena, Options, &defaults);
}
