/* Prints each loop's verdict, through the installed library. */
#include <loopgp.h>

#include <stdio.h>

int main(int count, char **arguments) {
  if (count != 2) return 2;
  LoopgpOptions *options = loopgp_options_new();
  if (loopgp_options_set(options, "threads", "4")) return 2;
  /* This model gives the outermost independent loop the threads, on any machine. */
  if (loopgp_options_set(options, "model", "steps")) return 2;
  LoopgpResult *result = loopgp_optimize_file(options, arguments[1]);
  const LoopgpMessage *message;
  for (size_t k = 0; (message = loopgp_result_message(result, k)); k++)
    fprintf(stderr, "%s\n", message->text);
  const LoopgpLoop *loop;
  for (size_t k = 0; (loop = loopgp_result_loop(result, k)); k++)
    printf("%s: L%d %s\n", loop->function, loop->number, loop->verdict);
  int status = (int)loopgp_result_status(result);
  loopgp_result_free(result);
  loopgp_options_free(options);
  return status;
}
