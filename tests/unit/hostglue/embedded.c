#include "tests/unit/hostglue/embedded.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static MonoClass *embedded;

void embedded_start(void)
{
    char program[PATH_MAX] = {0};
    char path[PATH_MAX + sizeof "/Embedded.dll"];
    cr_assert_gt(readlink("/proc/self/exe", program, sizeof program - 1), 0);
    *strrchr(program, '/') = '\0';
    (void)snprintf(path, sizeof path, "%s/Embedded.dll", program);

    Diag diag;
    cr_assert(mono_api_load(&diag), "%s", diag.message);
    mono.config_parse(NULL);
    mono.jit_init_version("test", "v4.0.30319");
    MonoImageOpenStatus status = MONO_IMAGE_OK;
    MonoAssembly *assembly = mono.assembly_open_full(path, &status, false);
    cr_assert_not_null(assembly, "%s", path);
    embedded = mono.class_from_name(mono.assembly_get_image(assembly), "", "Embedded");
}

MonoMethod *embedded_method(const char *name)
{
    return mono.class_get_method_from_name(embedded, name, -1);
}

MonoObject *embedded_call(const char *name)
{
    return mono.runtime_invoke(embedded_method(name), NULL, NULL, NULL);
}

int embedded_total(void)
{
    return *(int *)mono.object_unbox(embedded_call("Total"));
}
