/* A line that names the format, the state in this machine's own layout, and a checksum of both. */
#include "gp/checkpoint.h"

#include "base/file.h"
#include "gp/scored.h"
#include "gp/start.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char HEADING[] = "loopgp checkpoint 1\n";

static uint64_t hash_grammar(uint64_t hash, const Grammar *grammar) {
  return grammar ? hash_mix(hash, grammar->hash) : hash;
}

/* A fitness is known by its name and its cost for the original. */
static uint64_t fingerprint(Arena *arena, const Run *run) {
  const SearchOptions *options = &run->options;
  const Space *space = run->space;
  const char *text = arena_format(
      arena, "%s %zu %zu %d %s %a %a %d %d %d %" PRId64 " %" PRIx64 " %d %d %a %a %d %d %d %s",
      LOOPGP_VERSION, sizeof(Link), sizeof(Individual), operator_count(), space->fitness->name,
      space->fitness->length_penalty, space->fitness->is_slow ? 0 : space->scored.items[0]->cost,
      options->kind, options->population, options->generations, options->evaluations, options->operators,
      options->selection, options->tournament, options->crossover_rate, options->mutation_rate,
      options->elites, options->stall, options->keep, machine_print(arena, options->machine));
  uint64_t hash = hash_mix(hash_mix(hash_string(text), run->seed), space->original->hash);
  const Region *region = nest_region(space->original);
  for (int i = 0; i < region->parameter_count; i++)
    hash = hash_bytes(hash, &region->parameters[i].estimate, sizeof(double));
  hash = hash_mix(hash_mix(hash, (uint64_t)region->loops[0]->number), (uint64_t)run->most_children);
  for (int k = 0; k < options->objectives.count; k++)
    hash = hash_mix(hash, hash_string(options->objectives.items[k].name));
  if (space->log) hash = hash_mix(hash, sizeof(ScoredProgram));
  return hash_grammar(starts_hash(hash, options->starts, options->start_count), options->grammar);
}

static const char *path_of(Arena *arena, const Run *run) {
  return arena_format(arena, "%s/%016" PRIx64 ".checkpoint", run->options.checkpoints,
                      fingerprint(arena, run));
}

/* One description of the state serves both directions. */
typedef struct {
  Arena *arena; /* for what is read */
  Text bytes;
  bool is_reading, is_short;
  size_t at;
} Stream;

static void transfer(Stream *stream, void *data, size_t length) {
  if (!length) return;
  if (!stream->is_reading) {
    text_add_bytes(&stream->bytes, data, length);
    return;
  }
  stream->is_short |= length > stream->bytes.length - stream->at;
  if (stream->is_short) return;
  memcpy(data, stream->bytes.bytes + stream->at, length);
  stream->at += length;
}

#define TRANSFER(stream, field) transfer(stream, &(field), sizeof(field))

static int transfer_count(Stream *stream, int count) {
  TRANSFER(stream, count);
  stream->is_short |= count < 0 || (stream->is_reading && (size_t)count > stream->bytes.length - stream->at);
  return stream->is_short ? 0 : count;
}

static void *transfer_array(Stream *stream, const void *items, size_t bytes) {
  void *array = stream->is_reading ? arena_alloc(stream->arena, bytes) : (void *)items;
  transfer(stream, array, bytes);
  return array;
}

static void transfer_individual(Stream *stream, Individual *individual) {
  Chain *chain = &individual->chain;
  chain->count = transfer_count(stream, chain->count);
  chain->links = transfer_array(stream, chain->links, (size_t)chain->count * sizeof(Link));
  individual->genome_bytes = (size_t)transfer_count(stream, (int)individual->genome_bytes);
  individual->genome = transfer_array(stream, individual->genome, individual->genome_bytes);
  TRANSFER(stream, individual->nest);
  TRANSFER(stream, individual->order);
  TRANSFER(stream, individual->whole_order);
  TRANSFER(stream, individual->cost);
  TRANSFER(stream, individual->score);
}

static void transfer_population(Stream *stream, Population *population) {
  population->count = transfer_count(stream, population->count);
  if (stream->is_reading) population->members = NEW_ARRAY(stream->arena, Individual, population->count);
  for (int i = 0; i < population->count; i++) transfer_individual(stream, &population->members[i]);
}

static void transfer_log(Stream *stream, Space *space) {
  for (int i = 0, count = transfer_count(stream, space->log->programs.count); i < count; i++) {
    ScoredProgram entry = stream->is_reading ? (ScoredProgram){0} : space->log->programs.items[i];
    Program *program = &entry.program;
    program->count = transfer_count(stream, program->count);
    program->steps = transfer_array(stream, program->steps, (size_t)program->count * sizeof(Step));
    TRANSFER(stream, entry.nest);
    TRANSFER(stream, entry.generation);
    TRANSFER(stream, entry.cost);
    TRANSFER(stream, entry.point);
    if (stream->is_reading) scored_add(space, entry);
  }
}

/* gp/start_checkpoint.c reads as far as the first deme's population, of any version's checkpoints. */
static void transfer_run(Stream *stream, Run *run) {
  TRANSFER(stream, run->children);
  TRANSFER(stream, run->stalled);
  TRANSFER(stream, run->barren);
  transfer_population(stream, &run->hall);
  for (Deme *deme = run->demes; deme < run->demes + run->deme_count; deme++) {
    transfer_population(stream, &deme->population);
    transfer_individual(stream, &deme->best);
    TRANSFER(stream, deme->age);
    TRANSFER(stream, deme->stale);
    TRANSFER(stream, deme->fruitless);
  }
  Space *space = run->space;
  for (int i = 0, count = transfer_count(stream, run->history.count); i < count; i++) {
    if (stream->is_reading) PUSH(space->arena, run->history, (Generation){0});
    TRANSFER(stream, run->history.items[i]);
  }
  for (int i = 0, count = transfer_count(stream, space->analyses.count); i < count; i++) {
    Analysis analysis = stream->is_reading ? (Analysis){0} : space->analyses.items[i];
    TRANSFER(stream, analysis);
    space_add_analysis(space, analysis);
  }
  for (int i = 0, count = transfer_count(stream, space->scored.count); i < count; i++) {
    Score score = i < space->scored.count ? *space->scored.items[i] : (Score){0};
    TRANSFER(stream, score);
    if (i == space->scored.count) space_add_score(space, score.nest);
    space->scored.items[i]->cost = score.cost;
  }
  if (space->log) transfer_log(stream, space);
}

/* Lines follow from a chain, so the file does not hold them. */
static void count_lines(Space *space, Individual *individuals, int count) {
  for (Individual *one = individuals; one < individuals + count && space->fitness->lines; one++) {
    ChainBuilder builder;
    space_trim(space);
    chain_begin(&builder, space->workers);
    chain_follow_all(&builder, one->chain, 0, one->chain.count, MATCH_SOURCE);
    one->lines = chain_lines(&builder);
  }
}

static void read_run(Stream *stream, Run *run) {
  transfer_run(stream, run);
  count_lines(run->space, run->hall.members, run->hall.count);
  for (Deme *deme = run->demes; deme < run->demes + run->deme_count; deme++) {
    count_lines(run->space, deme->population.members, deme->population.count);
    count_lines(run->space, &deme->best, 1);
  }
}

static void complain(Run *run, const char *path, const char *cause) {
  run->checkpoint_problem = arena_format(run->space->arena, "checkpoint '%s': %s", path, cause);
}

void checkpoint_save(Run *run) {
  Arena *arena = arena_new();
  Stream stream = {arena, text_new(arena)};
  text_add(&stream.bytes, HEADING);
  transfer_run(&stream, run);
  uint64_t checksum = hash_bytes(fingerprint(arena, run), stream.bytes.bytes, stream.bytes.length);
  TRANSFER(&stream, checksum);
  const char *path = path_of(arena, run);
  Diagnostics faults = {arena};
  if (!file_write(path, stream.bytes.bytes, stream.bytes.length, &faults))
    complain(run, path, faults.list.items[0].text);
  arena_free(arena);
}

/* Returns what is wrong with the file, or NULL. */
static const char *flaw_of(Arena *arena, const Run *run, const Text *bytes) {
  uint64_t checksum = 0;
  if (bytes->length < sizeof HEADING + sizeof checksum ||
      strncmp(bytes->bytes, HEADING, sizeof HEADING - 1) != 0)
    return "it is not a checkpoint of format 1, so the search starts afresh";
  size_t length = bytes->length - sizeof checksum;
  memcpy(&checksum, bytes->bytes + length, sizeof checksum);
  if (checksum != hash_bytes(fingerprint(arena, run), bytes->bytes, length))
    return "it is damaged, so the search starts afresh";
  return NULL;
}

void checkpoint_load(Run *run) {
  Arena *arena = arena_new();
  const char *path = path_of(arena, run);
  if (!access(path, F_OK)) {
    Stream stream = {run->living, text_new(arena), .is_reading = true, .at = sizeof HEADING - 1};
    Diagnostics faults = {arena};
    const char *flaw = file_read(path, INT32_MAX, &stream.bytes, &faults) ? flaw_of(arena, run, &stream.bytes)
                                                                          : faults.list.items[0].text;
    if (flaw)
      complain(run, path, flaw);
    else
      read_run(&stream, run);
  }
  arena_free(arena);
}
