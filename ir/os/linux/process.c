#include "ir/os/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SIGNALED = 128 }; /* shells add the signal's number to it */

void os_at_exit(void (*handler)(int status, void *unused))
{
    on_exit(handler, NULL);
}

void os_exit_at_once(int status)
{
    (void)fflush(NULL);
    _exit(status);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void os_begin_command(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
}

int os_run_in_child(int (*work)(void *state), void *state, const char **crash)
{
    (void)signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        _exit(work(state)); /* other threads may still be running */
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return -1;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGPIPE)
        *crash = strsignal(WTERMSIG(status));
    return EXIT_SIGNALED + WTERMSIG(status);
}

void os_end_on_crash(void)
{
    static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        (void)signal(crashes[i], SIG_DFL);
}

void os_end_on_closed_pipe(void)
{
    (void)signal(SIGPIPE, SIG_DFL);
}

const char *os_environment(const char *name)
{
    return getenv(name);
}

void os_set_environment(const char *name, const char *value)
{
    setenv(name, value, 1);
}

bool os_output_is_terminal(void)
{
    return isatty(STDOUT_FILENO);
}
