#include "base/process.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static Command command_of(Arena *arena, const char *line) {
  Command command = {0};
  assert_true(words_split(arena, line, &command.words));
  return command;
}

static void words_follow_shell_quoting(void **state) {
  Words words = command_of(*state, " cc  'a b'c \"d\\\"$e\" f\\ g '' \"it's\"").words;
  const char *expected[] = {"cc", "a bc", "d\"$e", "f g", "", "it's"};
  Words again = command_of(*state, words_quote(*state, words)).words;
  assert_int_equal(words.count, COUNT_OF(expected));
  assert_int_equal(again.count, COUNT_OF(expected));
  for (int w = 0; w < words.count; w++) {
    assert_string_equal(words.items[w], expected[w]);
    assert_string_equal(again.items[w], expected[w]);
  }
  assert_false(words_split(*state, "cc 'open", &words));
  assert_false(words_split(*state, "cc \\", &words));
}

static void output_and_status_are_captured(void **state) {
  Command command = command_of(*state, "sh -c 'echo $HOME $PWD; echo wrong >&2; exit 7'");
  PUSH(*state, command.environment, "HOME=here");
  command.directory = "/";
  ProcessResult result = process_run(*state, &command);
  assert_int_equal(result.end, PROCESS_EXITED);
  assert_int_equal(result.code, 7);
  assert_string_equal(result.output, "here /\n");
  assert_string_equal(result.errors, "wrong\n");
}

static void a_missing_program_is_named(void **state) {
  Command command = command_of(*state, "no-such-compiler -c");
  ProcessResult result = process_run(*state, &command);
  assert_int_equal(result.end, PROCESS_NOT_STARTED);
  assert_non_null(strstr(process_describe(*state, &command, &result), "cannot run 'no-such-compiler'"));
}

/* Descendants inherit the pipe, so its end of file shows that all of them are gone. */
static void a_time_limit_ends_grandchildren(void **state) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  Command command = command_of(*state, "sh -c 'sleep 600 & sleep 600'");
  command.seconds = 0.1;
  assert_int_equal(process_run(*state, &command).end, PROCESS_TIMED_OUT);
  close(ends[1]);
  char byte = 0;
  assert_int_equal(read(ends[0], &byte, 1), 0);
  close(ends[0]);
}

static void a_scratch_folder_goes_with_its_arena(void **state) {
  Arena *owner = arena_new();
  Command command = command_of(*state, "sh -c 'mkdir -p a/b && touch a/b/c d'");
  command.directory = arena_string(*state, scratch_folder_new(owner));
  ProcessResult result = process_run(*state, &command);
  assert_true(process_succeeded(&result));
  arena_free(owner);
  assert_int_equal(access(command.directory, F_OK), -1);
}

static void nothing_survives_our_death(void **state) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  pid_t victim = fork();
  if (!victim) {
    dup2(ends[1], STDERR_FILENO);
    Command command = command_of(*state, "sh -c 'touch file; sleep 600 & printf %s \"$PWD\" >&2; sleep 600'");
    command.directory = scratch_folder_new(*state);
    command.shares_streams = true;
    process_run(*state, &command);
    _exit(0);
  }
  close(ends[1]);
  char folder[4096] = "";
  assert_true(read(ends[0], folder, sizeof folder - 1) > 0);
  assert_int_equal(access(folder, F_OK), 0);
  kill(victim, SIGKILL);
  waitpid(victim, NULL, 0);
  char byte = 0;
  assert_int_equal(read(ends[0], &byte, 1), 0);
  close(ends[0]);
  assert_int_equal(access(folder, F_OK), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(words_follow_shell_quoting),           ARENA_TEST(output_and_status_are_captured),
      ARENA_TEST(a_missing_program_is_named),           ARENA_TEST(a_time_limit_ends_grandchildren),
      ARENA_TEST(a_scratch_folder_goes_with_its_arena), ARENA_TEST(nothing_survives_our_death)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
