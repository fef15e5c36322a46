#include "ir/os/process.h"

#include "ir/os/library.h"
#include "ir/os/threads.h"
#include "ir/os/windows/win32.h"

#include <corecrt_startup.h>
#include <fcntl.h>
#include <io.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHILD_MARK "CILGPU_IS_CHILD"

/* Windows ends the other threads before any library's destructors run, so nothing is left for a
 * handler to wait for. */
void os_at_exit(void (*handler)(int status, void *unused))
{
    (void)handler;
}

void os_exit_at_once(int status)
{
    (void)fflush(NULL);
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    _exit(status);
}

static UINT usual_code_page;

static void restore_code_page(void)
{
    SetConsoleOutputCP(usual_code_page);
}

/* The shell's library is large, so only the command loads it. NULL if there is no memory. */
static char **read_arguments(int *count)
{
    typedef wchar_t **Split(const wchar_t *line, int *count);
    Split *split =
        (Split *)library_find(library_open("shell32.dll", LIBRARY_PRIVATE), "CommandLineToArgvW");
    wchar_t **wide = split ? split(GetCommandLineW(), count) : NULL;
    if (!wide)
        return NULL;
    size_t text_bytes = (3 * wcslen(GetCommandLineW())) + (size_t)*count;
    char **arguments = (char **)calloc(1, ((*count + 1) * sizeof *arguments) + text_bytes);
    char *text = arguments ? (char *)(arguments + *count + 1) : NULL;
    for (int index = 0; text && index < *count; index++) {
        win32_narrow(wide[index], text, (3 * wcslen(wide[index])) + 1);
        arguments[index] = text;
        text += strlen(text) + 1;
    }
    LocalFree((void *)wide);
    return arguments;
}

void os_begin_command(int *argument_count, char ***arguments)
{
    (void)_setmode(_fileno(stdout), _O_BINARY);
    (void)_setmode(_fileno(stderr), _O_BINARY);
    usual_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        (void)_crt_atexit(restore_code_page);
    SetDllDirectoryW(L""); /* no library is taken from the current folder */

    *arguments = read_arguments(argument_count);
    if (!*arguments)
        os_exit_at_once(EXIT_FAILURE);
}

/* The job ends the child with this process, and without a crash report. */
static bool run_again(DWORD *status)
{
    wchar_t program[WIN32_PATH_LENGTH];
    STARTUPINFOW start = {
        sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE), .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    PROCESS_INFORMATION child;
    os_set_environment(CHILD_MARK, "1");
    if (!GetModuleFileNameW(NULL, program, WIN32_PATH_LENGTH) ||
        !CreateProcessW(program, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &start,
                        &child))
        return win32_fail();
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, child.hProcess);
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    CloseHandle(job);
    return true;
}

/* There is no fork, so the same command is run again, and its child comes here too. */
int os_run_in_child(int (*work)(void *state), void *state, const char **crash)
{
    static char description[sizeof "exception 0x12345678"];
    if (os_is_switched_on(CHILD_MARK))
        os_exit_at_once(work(state));
    DWORD status = 0;
    if (!run_again(&status))
        return -1;
    if (status <= UINT8_MAX)
        return (int)status;
    (void)snprintf(description, sizeof description, "exception 0x%08lx", status);
    *crash = description;
    return EXIT_FAILURE;
}

void os_end_on_crash(void)
{
    SetUnhandledExceptionFilter(NULL);
}

/* There is no signal to take back: a write to a closed pipe fails. */
void os_end_on_closed_pipe(void)
{
}

typedef struct Value {
    struct Value *older;
    char text[];
} Value;

/* Each distinct value is kept for the life of the process. */
static const char *keep(const char *text)
{
    static OsMutex lock = OS_MUTEX;
    static Value *newest;
    os_lock(&lock);
    Value *value = newest;
    while (value && strcmp(value->text, text) != 0)
        value = value->older;
    size_t size_bytes = strlen(text) + 1;
    if (!value && (value = malloc(sizeof *value + size_bytes))) {
        memcpy(value->text, text, size_bytes);
        value->older = newest;
        newest = value;
    }
    os_unlock(&lock);
    return value ? value->text : NULL;
}

const char *os_environment(const char *name)
{
    wchar_t *wide_name = win32_widen(name);
    DWORD length = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = length ? calloc(length, sizeof *wide) : NULL;
    char *narrow = wide ? malloc(3 * (size_t)length) : NULL;
    bool is_read = narrow && GetEnvironmentVariableW(wide_name, wide, length) < length &&
                   win32_narrow(wide, narrow, 3 * (size_t)length);
    const char *kept = is_read ? keep(narrow) : NULL;
    free(narrow);
    free(wide);
    free(wide_name);
    return kept;
}

void os_set_environment(const char *name, const char *value)
{
    _putenv_s(name, value);
}

bool os_output_is_terminal(void)
{
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode);
}
