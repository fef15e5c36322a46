/* The commands, which run under arena_protect and print their own failures. */
#ifndef CILGPU_HOSTGLUE_CLI_COMMANDS_H
#define CILGPU_HOSTGLUE_CLI_COMMANDS_H

#include "hostglue/cli/program.h"

typedef struct CliFormat CliFormat;

/* NULL for an unknown name. */
const CliFormat *cli_find_format(const char *name);

typedef struct CliDump {
    const char *method; /* or NULL for every kernel */
    const CliFormat *format;
    uint32_t sm;
    bool drops_checks;
    const char *after;  /* a pass, or "all", whose IR is printed in place of the code; or NULL */
    const char *output; /* a file, a folder, or NULL for standard output */
} CliDump;

bool cli_dump(CliProgram *program, const CliDump *request);
bool cli_check(CliProgram *program);
bool cli_devices(void);

#endif
