#include "hostglue/cli/command_line.h"

#include "hostglue/cli/commands.h"
#include "ir/os/process.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, DEFAULT_SM = 75 };

static const char usage[] =
    "usage: cilgpu dump ASSEMBLY [METHOD] [--emit FORMAT] [--arch sm_NN] [--no-checks]\n"
    "                   [--after PASS] [-o PATH]\n"
    "       cilgpu check ASSEMBLY [--warn]\n"
    "       cilgpu devices\n"
    "\n"
    "  dump     print the code of an assembly's kernels, or of those in METHOD\n"
    "  check    report each kernel that would be refused, as a compiler would\n"
    "  devices  list the devices of this machine\n"
    "\n"
    "  --emit FORMAT      ptx (the default), spirv, opencl, llvm, ir, il or asm\n"
    "  --arch sm_NN       the NVIDIA architecture of ptx and llvm (sm_75)\n"
    "  --no-checks        leave out the checks, as a launch does whose guard holds\n"
    "  --after PASS       print the IR after that pass, or after all, instead of the code\n"
    "  -o, --output PATH  write to a file, or to a folder with a file for each kernel\n"
    "  --warn             report refusals as warnings, and succeed\n"
    "  -h, --help         print this text\n"
    "  --version          print the version\n"
    "\n"
    "METHOD is a kernel, or the method around a lambda: Blur, Filters.Blur.\n"
    "dump and check need no GPU and run none of the assembly's code.\n";

typedef enum Command { DUMP, CHECK, DEVICES, HELP, VERSION } Command;

typedef struct Invocation {
    Command command;
    bool has_dump_option;
    CliDump dump;
    CliProgram program;
} Invocation;

static bool parse_arch(const char *text, uint32_t *sm)
{
    size_t digits = strncmp(text, "sm_", 3) == 0 ? strspn(text + 3, "0123456789") : 0;
    if (digits < 2 || digits > 3 || text[3 + digits])
        return cli_fail("unknown architecture '%s'; write it like sm_90", text);
    *sm = (uint32_t)strtoul(text + 3, NULL, 10);
    return true;
}

static bool parse_dump_option(int option, CliDump *dump)
{
    switch (option) {
    case 'e':
        dump->format = cli_find_format(optarg);
        return dump->format ||
               cli_fail("unknown format '%s'; choose ptx, spirv, opencl, llvm, ir, il or asm",
                        optarg);
    case 'a':
        return parse_arch(optarg, &dump->sm);
    case 'n':
        dump->drops_checks = true;
        return true;
    case 'p':
        dump->after = optarg;
        return true;
    case 'o':
        dump->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        return true;
    default:
        return false; /* getopt has said why */
    }
}

static bool parse_operands(int count, char **operands, Invocation *invocation)
{
    static const struct {
        const char *name;
        int least, most;
    } commands[] = {[DUMP] = {"dump", 1, 2}, [CHECK] = {"check", 1, 1}, [DEVICES] = {"devices"}};

    if (count <= 0)
        return cli_fail("name a command: dump, check or devices");
    for (Command command = DUMP; command <= DEVICES; command++) {
        if (strcmp(operands[0], commands[command].name) != 0)
            continue;
        if (count - 1 < commands[command].least)
            return cli_fail("%s needs an ASSEMBLY", operands[0]);
        if (count - 1 > commands[command].most)
            return cli_fail("unexpected argument '%s'", operands[commands[command].most + 1]);
        if (command != DUMP && invocation->has_dump_option)
            return cli_fail("--emit, --arch, --no-checks, --after and --output belong to dump");
        if (command != CHECK && invocation->program.only_warns)
            return cli_fail("--warn belongs to check");
        invocation->command = command;
        invocation->program.path = operands[1];
        invocation->dump.method = count > 2 ? operands[2] : NULL;
        return true;
    }
    return cli_fail("unknown command '%s'", operands[0]);
}

static bool parse(int count, char **arguments, Invocation *invocation)
{
    static const struct option options[] = {{"emit", required_argument, NULL, 'e'},
                                            {"arch", required_argument, NULL, 'a'},
                                            {"no-checks", no_argument, NULL, 'n'},
                                            {"after", required_argument, NULL, 'p'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"warn", no_argument, NULL, 'w'},
                                            {0}};
    static char name[] = "cilgpu";

    arguments[0] = name; /* for getopt's messages */
    for (int option; (option = getopt_long(count, arguments, "ho:", options, NULL)) != -1;) {
        if (option == 'h' || option == 'v') {
            invocation->command = option == 'h' ? HELP : VERSION;
            return true;
        }
        if (option != 'w' && !parse_dump_option(option, &invocation->dump))
            return false;
        *(option == 'w' ? &invocation->program.only_warns : &invocation->has_dump_option) = true;
    }
    return parse_operands(count - optind, arguments + optind, invocation);
}

static bool run(void *state)
{
    Invocation *invocation = state;
    CliProgram *program = &invocation->program;
    switch (invocation->command) {
    case DUMP:
        return cli_open(program) && cli_dump(program, &invocation->dump);
    case CHECK:
        return cli_open(program) && cli_check(program);
    case DEVICES:
        return cli_devices();
    default:
        cli_print(stdout, "%s",
                  invocation->command == HELP ? usage : "cilgpu " CILGPU_VERSION "\n");
        return true;
    }
}

static int run_here(void *invocation)
{
    Diag diag = {0};
    bool succeeded = arena_protect(run, invocation, &diag);
    if (diag.code)
        cli_fail("%s", diag.message);
    if (fflush(stdout) != 0 || ferror(stdout))
        succeeded = cli_fail("cannot write the output: %s", strerror(errno));
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Runtimes trust the metadata that they load, and crash on some kinds of damage. */
static int run_in_child(Invocation *invocation)
{
    const char *crash = NULL;
    int status = os_run_in_child(run_here, invocation, &crash);
    if (status < 0)
        cli_fail("cannot start a process: %s", strerror(errno));
    else if (crash)
        cli_fail(
            "reading %s crashed (%s); it or one of its references may be damaged, so rebuild them",
            invocation->program.path, crash);
    return status < 0 || crash ? EXIT_FAILURE : status;
}

int cilgpu_command_line(int argument_count, char **arguments)
{
    os_begin_command(&argument_count, &arguments);
    Invocation invocation = {.dump = {.format = cli_find_format("ptx"), .sm = DEFAULT_SM}};
    if (!parse(argument_count, arguments, &invocation)) {
        cli_print(stderr, "Try 'cilgpu --help'.\n");
        return EXIT_USAGE;
    }
    return invocation.program.path ? run_in_child(&invocation) : run_here(&invocation);
}
