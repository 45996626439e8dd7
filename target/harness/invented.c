/* Verification on invented data takes two programs. The screen has only the originals, built at -O1 to trap
   on undefined behaviour, and picks the cases that are valid inputs. The harness compares on those. */
#include "target/harness/probes.h"
#include "target/harness/session.h"
#include "target/harness/tables.h"

#include <string.h>

typedef struct {
  VerifyJob *job;
  Trials trials;
  int first_case;
} Member;

typedef struct {
  Session *session;
  LIST(Member) members;
  int case_count;
  double seconds;    /* that running every case may take */
  Command builds[3]; /* of the harness: its program, its runtime, and the link */
} Group;

static WorkThreshold threshold_of(const VerifyJob *job) {
  if (job->emit.min_work < 0) return job->plan->work;
  return (WorkThreshold){.instances = (double)job->emit.min_work};
}

static bool prepare_member(Group *group, VerifyJob *job, TableWriter *tables, Probed *probed,
                           Rewrite *rewrite) {
  const Session *session = group->session;
  Arena *arena = session->arena;
  const Inputs *inputs = inputs_find(arena, job->region, nest_region(job->nest));
  if (inputs->variables.count > MAX_INPUTS) {
    session_conclude(session, job, VERIFY_UNVERIFIED, "it uses more than %d variables", MAX_INPUTS);
    return false;
  }
  Rewrite eager = {0};
  if (!job_rewrite(session, job, PROBE_ON_FAST_PATH, false, rewrite) ||
      (job->emit.min_work && !job_rewrite(session, job, PROBE_ON_FAST_PATH, true, &eager)))
    return false;
  if (eager.text && !strcmp(eager.text, rewrite->text)) eager.text = NULL;
  rewrite->helpers |= eager.helpers;
  *probed = (Probed){
      inputs, {source_text(arena, session->unit->source, job->region->span), rewrite->text, eager.text}};
  Trials trials = cases_for_verifying(arena, knobs_find(arena, inputs), job->nest, threshold_of(job));
  PUSH(arena, group->members, (Member){job, trials, tables->case_count});
  tables_add_subject(tables, inputs, eager.text ? VERSION_COUNT : VERSION_EAGER, job->result.is_tolerant);
  for (int t = 0; t < trials.count; t++) {
    tables_add_case(tables, &trials.items[t]);
    group->seconds += 2.0 * WALL_TIME_FACTOR * trials.items[t].config.seconds;
  }
  return true;
}

static bool write_sources(Group *group, VerifyJob *const *jobs, int count) {
  Session *session = group->session;
  Arena *arena = session->arena;
  TableWriter tables = tables_new(arena, session->unit);
  Probed *probed = NEW_ARRAY(arena, Probed, count);
  Rewrite *rewrites = NEW_ARRAY(arena, Rewrite, count);
  for (int j = 0; j < count; j++)
    prepare_member(group, jobs[j], &tables, &probed[group->members.count], &rewrites[group->members.count]);
  count = group->members.count;
  if (!count) return false;
  group->case_count = tables.case_count;
  Text runtime = tables_finish(&tables, RUNTIME_INVENTED);
  Text program = probes_program(arena, session->unit, probed, count,
                                probes_helper_edits(arena, session->unit, rewrites, count));
  for (int m = 0; m < count; m++)
    for (int version = VERSION_WRITTEN; version < VERSION_COUNT; version++) probed[m].versions[version] = "";
  Text screen = probes_program(arena, session->unit, probed, count, (Edits){0});
  return session_write(session, "runtime.c", &runtime) && session_write(session, "program.c", &program) &&
         session_write(session, "screen.c", &screen);
}

/* Returns NULL, or what failed. */
static const char *build(Group *group) {
  Session *session = group->session;
  Arena *arena = session->arena;
  const Compiler *compiler = session->compiler;
  static const char *const checks[] = {
      "-O1", "-fsanitize=bounds,object-size,signed-integer-overflow,shift,vla-bound,float-cast-overflow",
      "-fsanitize=integer-divide-by-zero", "-fsanitize-undefined-trap-on-error", NULL};
  Command compiles[] = {probes_compile_command(arena, compiler, "screen.c", "screen.o", checks),
                        probes_compile_command(arena, compiler, "program.c", "program.o", NULL),
                        probes_runtime_command(arena, compiler, "runtime.c", "runtime.o")};
  Command links[] = {probes_link_command(arena, compiler, "screen.o", "runtime.o", "screen"),
                     probes_link_command(arena, compiler, "program.o", "runtime.o", "harness")};
  memcpy(group->builds, (Command[]){compiles[1], compiles[2], links[1]}, sizeof group->builds);
  const char *failure = session_build(session, compiles, COUNT_OF(compiles));
  return failure ? failure : session_build(session, links, COUNT_OF(links));
}

static Command case_command(const Group *group, const char *program, const char *mode, Words cases) {
  Arena *arena = group->session->arena;
  Command command = session_run_command(group->session, program, 600 + group->seconds);
  PUSH(arena, command.words, mode);
  words_append(arena, &command.words, cases.items, cases.count);
  return command;
}

/* The program outlives whatever its cases do, so if it fails, the runner is at fault. */
static const Finding *run_cases(const Group *group, const char *program, const char *mode, Words cases) {
  Session *session = group->session;
  Command command = case_command(group, program, mode, cases);
  ProcessResult result = process_run(session->arena, &command);
  if (!process_succeeded(&result) && !session->has_error) {
    compiler_complain(session->arena, &command, &result, session->diagnostics);
    session->has_error = true;
  }
  return findings_read(session->arena, result.output, group->case_count);
}

static void add_case(Arena *arena, Words *cases, int index, int style) {
  PUSH(arena, *cases, arena_format(arena, "%d:%d", index, style));
}

/* Whether the downstream compiler looks guilty. */
static const char *blame(const Group *group, int index, Words only) {
  Session *session = group->session;
  Arena *arena = session->arena;
  const Finding *careful = &run_cases(group, "screen", "digest", only)[index];
  const Finding *optimized = &run_cases(group, "harness", "digest", only)[index];
  if (careful->outcome == FINDING_DONE && optimized->outcome == FINDING_DONE &&
      strcmp(careful->message, optimized->message) != 0)
    return "; the original itself gives other results at -O1, so the compiler is at fault";
  Command compile =
      probes_compile_command(arena, session->compiler, "program.c", "plain.o", (const char *[]){"-O1", NULL});
  Command link = probes_link_command(arena, session->compiler, "plain.o", "runtime.o", "plain");
  if (!session_build(session, &compile, 1) && !session_build(session, &link, 1) &&
      run_cases(group, "plain", "compare", only)[index].outcome == FINDING_DONE)
    return "; the two agreed at -O1, which points to a race or to the compiler";
  return "";
}

static void report_mismatch(const Group *group, const Member *member, int trial, const Finding *finding) {
  Words only = {0};
  add_case(group->session->arena, &only, member->first_case + trial, finding->style);
  Command commands[] = {group->builds[0], group->builds[1], group->builds[2],
                        case_command(group, "harness", "compare", only)};
  member->job->result.reproducer =
      session_leave_reproducer(group->session, (const char *[]){"program.c", "runtime.c", "output.c", NULL},
                               commands, COUNT_OF(commands));
  session_conclude(group->session, member->job, VERIFY_FAILED, "with %s: %s%s",
                   member->trials.items[trial].text, finding->message,
                   blame(group, member->first_case + trial, only));
}

static void conclude_passed(const Session *session, VerifyJob *job, int unfinished) {
  const Verification *result = &job->result;
  const char *threshold = "";
  if (!result->written_fast_cases) threshold = ", but only with the work threshold removed";
  const char *rest =
      unfinished ? arena_format(session->arena, "; %d more could not be finished", unfinished) : "";
  session_conclude(session, job, VERIFY_PASSED, "%d case%s, %d with overlap; the fast path ran in %d%s%s",
                   result->cases, result->cases == 1 ? "" : "s", result->overlap_cases, result->fast_cases,
                   threshold, rest);
}

static void conclude(const Group *group, const Member *member, const Finding *screened,
                     const Finding *compared) {
  Verification *result = &member->job->result;
  const char *objection = "it was not run";
  int unfinished = 0;
  for (int t = 0; t < member->trials.count; t++) {
    const Finding *finding = &compared[member->first_case + t], *screen = &screened[member->first_case + t];
    bool is_rejected = screen->outcome == FINDING_INVALID;
    if (is_rejected || finding->outcome == FINDING_INVALID)
      objection = (is_rejected ? screen : finding)->message;
    if (finding->outcome == FINDING_DIFFERS) {
      report_mismatch(group, member, t, finding);
      return;
    }
    if (finding->outcome != FINDING_DONE) {
      unfinished += !is_rejected || !strcmp(screen->message, OUT_OF_TIME);
      continue;
    }
    result->cases++;
    result->overlap_cases += member->trials.items[t].has_overlap;
    result->fast_cases += finding->fast_versions != 0;
    result->written_fast_cases += bits_has(finding->fast_versions, VERSION_WRITTEN);
  }
  if (result->fast_cases)
    conclude_passed(group->session, member->job, unfinished);
  else if (result->cases)
    session_conclude(group->session, member->job, VERIFY_UNVERIFIED,
                     "in none of %d invented cases did the fast path run and write a number", result->cases);
  else
    session_conclude(group->session, member->job, VERIFY_UNVERIFIED, "the original rejects invented data: %s",
                     objection);
}

static void run(const Group *group) {
  Arena *arena = group->session->arena;
  Words all = {0}, valid = {0};
  for (const Member *member = group->members.items; member < group->members.items + group->members.count;
       member++)
    for (int t = 0; t < member->trials.count; t++)
      add_case(arena, &all, member->first_case + t, member->trials.items[t].config.style);
  const Finding *screened = run_cases(group, "screen", "screen", all);
  for (int c = 0; c < group->case_count; c++)
    if (screened[c].outcome == FINDING_DONE) add_case(arena, &valid, c, screened[c].style);
  if (group->session->has_error) return;
  const Finding *compared = run_cases(group, "harness", "compare", valid);
  for (int m = 0; m < group->members.count && !group->session->has_error; m++)
    conclude(group, &group->members.items[m], screened, compared);
}

void verify_on_invented_data(Session *session, VerifyJob *const *jobs, int count) {
  Group group = {session};
  if (session->has_error || !write_sources(&group, jobs, count)) return;
  const char *failure = build(&group);
  if (!failure) {
    run(&group);
  } else if (count == 1) {
    session_conclude(session, jobs[0], VERIFY_UNVERIFIED, "its harness cannot be built: %s", failure);
  } else {
    /* One region that cannot stand alone must not take the others with it. */
    verify_on_invented_data(session, jobs, count / 2);
    verify_on_invented_data(session, jobs + count / 2, count - count / 2);
  }
}
