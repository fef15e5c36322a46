#include "hostglue/cli/command_line.h"

int main(int argument_count, char **arguments)
{
    return cilgpu_command_line(argument_count, arguments);
}
