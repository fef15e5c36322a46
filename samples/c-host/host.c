/* Embeds Mono, loads an assembly, and runs one of its methods on the best device.
 *
 *     mcs -target:library Kernels.cs
 *     cc -o host host.c $(pkg-config --cflags --libs cilgpu mono-2)
 *     ./host Kernels.dll
 */
#include <cilgpu.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <stdio.h>
#include <stdlib.h>

static bool succeeded(CilgpuError *error)
{
    bool fine = error == NULL;
    if (!fine)
        (void)fprintf(stderr, "CG%d: %s\n", cilgpu_error_code(error), cilgpu_error_message(error));
    cilgpu_error_free(error);
    return fine;
}

static MonoArray *output_of(MonoObject *doubler)
{
    MonoClass *type = mono_object_get_class(doubler);
    MonoArray *output = NULL;
    mono_field_get_value(doubler, mono_class_get_field_from_name(type, "Output"), (void *)&output);
    return output;
}

static bool run(MonoMethod *method, MonoObject *doubler)
{
    MonoArray *output = output_of(doubler);
    int64_t length = (int64_t)mono_array_length(output);
    CilgpuOptions options = {.allow_cpu_fallback = true};
    CilgpuExecutor *executor = NULL;
    CilgpuKernel *kernel = NULL;
    bool ran = succeeded(cilgpu_executor_open(&options, &executor)) &&
               succeeded(cilgpu_compile_method(method, doubler, &kernel)) &&
               succeeded(cilgpu_launch(executor, kernel, 0, length));
    if (ran) {
        printf("%s:", cilgpu_executor_device(executor)->name);
        for (int64_t i = 0; i < length; i++)
            printf(" %d", mono_array_get(output, int32_t, i));
        printf("\n");
    }
    cilgpu_kernel_free(kernel);
    cilgpu_executor_close(executor);
    return ran;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fprintf(stderr, "usage: %s Kernels.dll\n", argv[0]);
        return EXIT_FAILURE;
    }
    mono_config_parse(NULL);
    MonoDomain *domain = mono_jit_init("host");
    MonoAssembly *assembly = mono_domain_assembly_open(domain, argv[1]);
    MonoClass *type =
        assembly ? mono_class_from_name(mono_assembly_get_image(assembly), "", "Doubler") : NULL;
    if (!type) {
        (void)fprintf(stderr, "%s is not an assembly with a class Doubler\n", argv[1]);
        return EXIT_FAILURE;
    }

    MonoObject *doubler = mono_object_new(domain, type);
    mono_runtime_object_init(doubler);
    bool ran = run(mono_class_get_method_from_name(type, "Run", 1), doubler);
    mono_jit_cleanup(domain);
    return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
