/* The `cilgpu` command. Unlike the rest of the engine it prints, and it owns its process. */
#ifndef CILGPU_HOSTGLUE_CLI_COMMAND_LINE_H
#define CILGPU_HOSTGLUE_CLI_COMMAND_LINE_H

__attribute__((visibility("default"))) int cilgpu_command_line(int argument_count,
                                                               char **arguments);

#endif
