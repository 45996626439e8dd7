/* The public interface, as a program that links against it would use it. */
#include "apps/library/option_table.h"
#include "loopgp.h"
#include "tests/support/unit.h"

#include "base/text.h"
#include "driver/outcome.h"
#include "report/report.h"

#include <pthread.h>
#include <string.h>

static const char SOURCE[] = "void f(int n, double *x, double *y) {\n"
                             "  for (int i = 0; i < n; i++) x[i] = 2 * y[i];\n"
                             "}\n"
                             "void g(int n, double *x) {\n"
                             "  for (int i = 0; i < n; i++)\n"
                             "    if (x[i] < 0) return;\n"
                             "}\n";

static int options_setup(void **state) {
  *state = loopgp_options_new();
  return loopgp_options_set(*state, "model", "steps") != NULL;
}

static int options_teardown(void **state) {
  loopgp_options_free(*state);
  return 0;
}

static void *optimize(void *options) {
  return loopgp_optimize_buffer(options, "unsaved.c", SOURCE, strlen(SOURCE));
}

static void options_say_what_is_wrong(void **state) {
  assert_null(loopgp_options_set(*state, "reassociate", NULL));
  assert_null(loopgp_options_set(*state, "reassociate", "false"));
  assert_false(((Options *)*state)->freedom.reassociate);
  assert_string_equal(loopgp_options_set(*state, "sead", "1"),
                      "unknown option 'sead'; did you mean '--seed'?");
  assert_string_equal(loopgp_options_set(*state, "seed", NULL), "--seed needs a value: N");
  assert_non_null(loopgp_options_set(*state, "reassociate", "perhaps"));
  assert_non_null(strstr(loopgp_options_set(*state, "output", "out.c"), "command line"));
}

static void options_have_distinct_names(void **state) {
  (void)state;
  for (int k = 0; option_at(k); k++) {
    assert_ptr_equal(option_find(option_at(k)->name), option_at(k));
    if (option_at(k)->letter) assert_ptr_equal(option_find_letter(option_at(k)->letter), option_at(k));
  }
}

static void edits_give_the_text(void **state) {
  LoopgpResult *result = optimize(*state);
  assert_int_equal(loopgp_result_status(result), LOOPGP_OK);
  assert_non_null(loopgp_result_edit(result, 0));
  Text text = text_new(result->arena);
  size_t copied = 0, length = 0;
  const LoopgpEdit *edit;
  for (size_t k = 0; (edit = loopgp_result_edit(result, k)); k++) {
    text_add_bytes(&text, SOURCE + copied, edit->begin - copied);
    text_add(&text, edit->text);
    copied = edit->end;
  }
  text_add(&text, SOURCE + copied);
  assert_string_equal(text.bytes, loopgp_result_text(result, &length));
  assert_int_equal(text.length, length);
  loopgp_result_free(result);
}

static void loops_have_verdicts(void **state) {
  LoopgpResult *result = optimize(*state);
  const LoopgpLoop *first = loopgp_result_loop(result, 0), *second = loopgp_result_loop(result, 1);
  assert_string_equal(first->verdict, "parallel");
  assert_null(first->reason_name);
  assert_string_equal(second->function, "g");
  assert_int_equal(second->number, 1);
  assert_int_equal(second->line, 5);
  assert_int_equal(second->column, 3);
  assert_string_equal(second->reason_name, "early-exit");
  assert_null(loopgp_result_loop(result, 2));
  assert_non_null(strstr(loopgp_result_report(result, "json"), "\"format\": 1"));
  assert_non_null(strstr(loopgp_result_report(result, "summary"), "rewrote 1 of 2 loop nests"));
  assert_null(loopgp_result_report(result, "pdf"));
  loopgp_result_free(result);
}

static void an_error_leaves_only_messages(void **state) {
  loopgp_options_add_flag(*state, "-Dy=1");
  LoopgpResult *result = optimize(*state);
  assert_int_equal(loopgp_result_status(result), LOOPGP_BAD_INPUT);
  assert_null(loopgp_result_text(result, NULL));
  assert_null(loopgp_result_report(result, "json"));
  const LoopgpMessage *message = loopgp_result_message(result, 0);
  assert_string_equal(message->kind, "error");
  assert_string_equal(message->path, "unsaved.c");
  assert_int_equal(message->line, 1);
  loopgp_result_free(result);
}

static bool cancel_on_second_call(void *calls, const LoopgpProgress *progress) {
  assert_string_equal(progress->function, "f");
  return ++*(int *)calls < 2;
}

static void progress_can_cancel(void **state) {
  int calls = 0;
  loopgp_options_on_progress(*state, cancel_on_second_call, &calls);
  LoopgpResult *result = optimize(*state);
  assert_int_equal(loopgp_result_status(result), LOOPGP_CANCELLED);
  assert_int_equal(calls, 2);
  assert_null(loopgp_result_text(result, NULL));
  assert_null(loopgp_result_loop(result, 0));
  loopgp_result_free(result);
}

static void details_are_kept_on_request(void **state) {
  for (int keeps = 0; keeps < 2; keeps++) {
    ((Options *)*state)->output.keeps_details = keeps;
    Outcome *outcome = optimize(*state);
    const RegionDetails *details = outcome->functions.items[0].regions.items[0].details;
    assert_int_equal(details != NULL, keeps);
    if (details) assert_int_equal(details->plan.loops[0].threads, THREADS_BLOCKS);
    loopgp_result_free(outcome);
  }
}

static void runs_on_separate_threads_agree(void **state) {
#ifdef __SANITIZE_ADDRESS__
  /* Unlike the C library's, this allocator can stay locked in a child forked while another thread uses it. */
  skip();
#endif
  pthread_t threads[3];
  void *results[3];
  for (int k = 0; k < 3; k++) assert_int_equal(pthread_create(&threads[k], NULL, optimize, *state), 0);
  for (int k = 0; k < 3; k++) pthread_join(threads[k], &results[k]);
  for (int k = 1; k < 3; k++)
    assert_string_equal(loopgp_result_text(results[k], NULL), loopgp_result_text(results[0], NULL));
  for (int k = 0; k < 3; k++) loopgp_result_free(results[k]);
}

#define OPTIONS_TEST(function) cmocka_unit_test_setup_teardown(function, options_setup, options_teardown)

int main(void) {
  const struct CMUnitTest tests[] = {
      OPTIONS_TEST(options_say_what_is_wrong),     OPTIONS_TEST(options_have_distinct_names),
      OPTIONS_TEST(edits_give_the_text),           OPTIONS_TEST(loops_have_verdicts),
      OPTIONS_TEST(an_error_leaves_only_messages), OPTIONS_TEST(progress_can_cancel),
      OPTIONS_TEST(details_are_kept_on_request),   OPTIONS_TEST(runs_on_separate_threads_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
