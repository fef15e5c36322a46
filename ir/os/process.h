/* The end of this process, and a child that stands in for it. */
#ifndef CILGPU_IR_OS_PROCESS_H
#define CILGPU_IR_OS_PROCESS_H

#include <stdbool.h>

/* Handlers run newest first. */
void os_at_exit(void (*handler)(int status, void *unused));

/* Writes out the streams and ends the process, running no further handler. */
_Noreturn void os_exit_at_once(int status);

/* For the command: makes its arguments and its output UTF-8, with no translation of line ends. */
void os_begin_command(int *argument_count, char ***arguments);

/* Gives the exit status that `work` returns in a child process, or -1 with errno set. If the child
 * crashes, `crash` says how. */
int os_run_in_child(int (*work)(void *state), void *state, const char **crash);

/* Takes back what a managed runtime sets up: a crash or a closed pipe then ends the process. */
void os_end_on_crash(void);
void os_end_on_closed_pipe(void);

const char *os_environment(const char *name); /* in UTF-8, or NULL */
void os_set_environment(const char *name, const char *value);
bool os_is_switched_on(const char *name); /* whether that environment variable is 1 */
bool os_output_is_terminal(void);

#endif
