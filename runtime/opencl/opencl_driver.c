#include "runtime/opencl/opencl_driver.h"

#include "ir/os/library.h"
#include "ir/os/process.h"
#include "ir/os/signals.h"
#include "ir/os/text.h"
#include "ir/os/threads.h"
#include "ir/support/sizes.h"

#include <CL/cl_ext.h>
#include <string.h>

enum { PLATFORM_LIMIT = 32, DEVICE_LIMIT = 64, SUB_GROUP_SIZE_LIMIT = 16, LIST_BYTES = 8192 };

typedef struct Found {
    cl_platform_id platform;
    cl_device_id device;
} Found;

OpenClDriver opencl;

static struct {
    Diag absence;
    Found devices[DEVICE_LIMIT]; /* GPUs first */
    uint32_t count, gpu_count, unusable_gpu_count;
    cl_int failure; /* of a call that may have hidden a device */
} discovery;

static const char *result_name(cl_int result)
{
#define NAMED(code) \
    {               \
        code, #code \
    }
    static const struct {
        cl_int result;
        const char *name;
    } names[] = {
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
    };
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (names[index].result == result)
            return names[index].name;
    return "error";
}

bool opencl_check(cl_int result, const char *action, Diag *diag)
{
    if (result == CL_SUCCESS)
        return true;
    bool exhausted = result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                     result == CL_OUT_OF_HOST_MEMORY || result == CL_INVALID_BUFFER_SIZE;
    return diag_fail(diag, exhausted ? DIAG_OUT_OF_MEMORY : DIAG_DEVICE, NULL,
                     "OpenCL could not %s: %s (%d)", action, result_name(result), result);
}

/* Questions to a device. One that it does not know leaves the answer as it was; any other failure
 * is kept, since a guess at what the device can do might give wrong results. */
typedef struct Inquiry {
    cl_device_id device;
    cl_int failure;
} Inquiry;

static void ask(Inquiry *inquiry, cl_device_info name, void *answer, size_t size_bytes)
{
    cl_int result = opencl.clGetDeviceInfo(inquiry->device, name, size_bytes, answer, NULL);
    if (result != CL_SUCCESS && result != CL_INVALID_VALUE)
        inquiry->failure = result;
}

/* Reads a property that is an integer of any width. The host is little-endian. */
static uint64_t read_number(Inquiry *inquiry, cl_device_info name)
{
    uint64_t number = 0;
    ask(inquiry, name, &number, sizeof number);
    return number;
}

static bool has_version(Inquiry *inquiry, cl_device_info name, const char *least)
{
    char version[DIAG_PATH_BYTES] = "";
    ask(inquiry, name, version, sizeof version - 1);
    return os_compare_versions(version, least) >= 0;
}

/* An older driver may take SPIR-V by an extension, and yet lack calls that the loader has. */
static bool takes_spirv(Inquiry *inquiry)
{
    char languages[DIAG_PATH_BYTES] = "";
    ask(inquiry, CL_DEVICE_IL_VERSION, languages, sizeof languages - 1);
    return strstr(languages, "SPIR-V") && has_version(inquiry, CL_DEVICE_VERSION, "OpenCL 2.1");
}

static bool is_usable(Inquiry *inquiry)
{
    return has_version(inquiry, CL_DEVICE_VERSION, "OpenCL 1.2") &&
           read_number(inquiry, CL_DEVICE_ADDRESS_BITS) == 64 &&
           read_number(inquiry, CL_DEVICE_AVAILABLE) &&
           read_number(inquiry, CL_DEVICE_ENDIAN_LITTLE);
}

static void add_devices(cl_platform_id platform, cl_device_type type)
{
    cl_device_id devices[DEVICE_LIMIT];
    cl_uint count = 0;
    cl_int result = opencl.clGetDeviceIDs(platform, type, DEVICE_LIMIT, devices, &count);
    if (result != CL_SUCCESS) {
        if (result != CL_DEVICE_NOT_FOUND)
            discovery.failure = result;
        return;
    }
    for (cl_uint index = 0; index < count && index < DEVICE_LIMIT; index++) {
        Inquiry inquiry = {devices[index], discovery.failure};
        if (!is_usable(&inquiry))
            discovery.unusable_gpu_count += type == CL_DEVICE_TYPE_GPU;
        else if (discovery.count < DEVICE_LIMIT)
            discovery.devices[discovery.count++] = (Found){platform, devices[index]};
        discovery.failure = inquiry.failure;
    }
}

/* Mesa lists no device unless it is told which of its drivers may offer one. */
static bool is_rusticl(cl_platform_id platform)
{
    char name[DIAG_NAME_BYTES] = "";
    opencl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strcmp(name, "rusticl") == 0;
}

/* Returns what to say if there is no GPU and no call failed. */
static const char *find_devices(void)
{
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint count = 0;
    cl_int result = opencl.clGetPlatformIDs(PLATFORM_LIMIT, platforms, &count);
    if (result != CL_SUCCESS || !count) {
        discovery.failure = result == CL_PLATFORM_NOT_FOUND_KHR ? CL_SUCCESS : result;
        return "no OpenCL platform is installed";
    }
    count = count < PLATFORM_LIMIT ? count : PLATFORM_LIMIT;
    for (cl_uint index = 0; index < count; index++)
        add_devices(platforms[index], CL_DEVICE_TYPE_GPU);
    discovery.gpu_count = discovery.count;
    for (cl_uint index = 0; index < count; index++)
        add_devices(platforms[index], CL_DEVICE_TYPE_CPU);
    if (discovery.unusable_gpu_count)
        return "no OpenCL GPU's driver has version 1.2 and 64-bit addresses";
    for (cl_uint index = 0; index < count; index++)
        if (is_rusticl(platforms[index]) && !os_environment("RUSTICL_ENABLE"))
            return "no OpenCL platform has a GPU. Mesa is installed but not enabled: set "
                   "RUSTICL_ENABLE to radeonsi for an AMD GPU, or to iris for an Intel one";
    return "no OpenCL platform has a GPU";
}

static void discover(void)
{
#define AS_SYMBOL(name) {#name, (void *)&opencl.name},
    static const LibrarySymbol symbols[] = {OPENCL_FUNCTIONS(AS_SYMBOL)};
    SignalStack stack = signals_save();
    if (library_load(OS_OPENCL_LIBRARY, "the OpenCL loader", symbols,
                     sizeof symbols / sizeof *symbols, &discovery.absence)) {
        diag_fail(&discovery.absence, DIAG_NO_DEVICE, NULL, "%s", find_devices());
        if (!opencl_check(discovery.failure, "list its devices", &discovery.absence))
            discovery.absence.code = DIAG_NO_DEVICE;
    }
    signals_restore(&stack);
}

uint32_t opencl_count_devices(Diag *absence)
{
    static OsOnce once = OS_ONCE;
    os_once(&once, discover);
    uint32_t count = os_is_switched_on("CILGPU_OPENCL_CPU") ? discovery.count : discovery.gpu_count;
    if (!count)
        *absence = discovery.absence;
    return count;
}

cl_device_id opencl_device(uint32_t index, cl_platform_id *platform)
{
    *platform = discovery.devices[index].platform;
    return discovery.devices[index].device;
}

bool opencl_describe(uint32_t index, RuntimeDeviceInfo *info, Diag *diag)
{
    Inquiry inquiry = {discovery.devices[index].device};
    info->memory_bytes = read_number(&inquiry, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->compute_units = (uint32_t)read_number(&inquiry, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->warp_size = IR_GPU_WARP_SIZE;
    info->group_items = (uint32_t)size_min(read_number(&inquiry, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                           ir_processor_group_limits.items);
    info->shared_bytes = (uint32_t)size_min(read_number(&inquiry, CL_DEVICE_LOCAL_MEM_SIZE) -
                                                IR_GROUP_RESERVED_BYTES,
                                            ir_processor_group_limits.shared_bytes);
    info->has_double = read_number(&inquiry, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    ask(&inquiry, CL_DEVICE_NAME, info->name, sizeof info->name - 1);
    return opencl_check(inquiry.failure, "describe the device", diag);
}

static bool lists(Inquiry *inquiry, cl_device_info name, const char *word)
{
    char text[LIST_BYTES] = "";
    ask(inquiry, name, text, sizeof text - 1);
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at += length)
        if (at[length] == ' ' || !at[length])
            return true;
    return false;
}

/* A sub-group can be a warp only where a kernel may demand its size; other drivers choose one for
 * each kernel. */
static bool has_sub_groups_for_warps(Inquiry *inquiry)
{
    if (!lists(inquiry, CL_DEVICE_IL_VERSION, "SPIR-V_1.3") ||
        !lists(inquiry, CL_DEVICE_EXTENSIONS, "cl_intel_required_subgroup_size") ||
        !lists(inquiry, CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_shuffle") ||
        !lists(inquiry, CL_DEVICE_EXTENSIONS, "cl_khr_subgroup_ballot"))
        return false;
    size_t sizes[SUB_GROUP_SIZE_LIMIT] = {0};
    ask(inquiry, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes, sizeof sizes);
    for (size_t index = 0; index < SUB_GROUP_SIZE_LIMIT; index++)
        if (sizes[index] == IR_GPU_WARP_SIZE)
            return true;
    return false;
}

/* PoCL offers sub-groups too, but builds their operations on the work-group's barrier. */
static IrGroupThreads choose_group_threads(Inquiry *inquiry, bool as_source)
{
    if (lists(inquiry, CL_DEVICE_VERSION, "PoCL"))
        return IR_THREADS_OF_POCL;
    return !as_source && has_sub_groups_for_warps(inquiry) ? IR_THREADS_IN_SUB_GROUPS
                                                           : IR_THREADS_MUST_STAY;
}

/* OpenCL 1.2 has no fence for the whole device, and in 3.0 it is optional. */
static bool has_device_fences(Inquiry *inquiry)
{
    if (!has_version(inquiry, CL_DEVICE_VERSION, "OpenCL 3"))
        return has_version(inquiry, CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 2");
    uint64_t needed = CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    return (read_number(inquiry, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES) & needed) == needed;
}

const char *opencl_source_flags(cl_device_id device)
{
    Inquiry inquiry = {device};
    if (has_version(&inquiry, CL_DEVICE_VERSION, "OpenCL 3"))
        return "-w -cl-std=CL3.0 ";
    return has_device_fences(&inquiry) ? "-w -cl-std=CL2.0 " : "-w ";
}

bool opencl_read_traits(cl_device_id device, DeviceTraits *traits, Diag *diag)
{
    Inquiry inquiry = {device};
    traits->options.as_source = !takes_spirv(&inquiry) || os_is_switched_on("CILGPU_OPENCL_SOURCE");
    traits->group_threads = choose_group_threads(&inquiry, traits->options.as_source);
    traits->lacks_fences = !has_device_fences(&inquiry);
    traits->lacks_wide_atomics =
        !lists(&inquiry, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics") ||
        !lists(&inquiry, CL_DEVICE_EXTENSIONS, "cl_khr_int64_extended_atomics");
    traits->allocation_bytes = read_number(&inquiry, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    uint64_t arguments = read_number(&inquiry, CL_DEVICE_MAX_PARAMETER_SIZE) / sizeof(uint64_t);
    traits->options.buffer_limit =
        (uint32_t)size_min(arguments - OPENCL_LEADING_ARGUMENTS, CODEGEN_SPIRV_BUFFER_LIMIT);
    /* Intel's CPU runtime vectorises the inner loops of work-items that it runs one at a time. */
    enum { INTEL = 0x8086 };
    traits->options.forbids_reassociation =
        read_number(&inquiry, CL_DEVICE_VENDOR_ID) == INTEL &&
        read_number(&inquiry, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    /* OpenCL cannot be asked, and most of its GPUs drive a display. */
    traits->has_watchdog = !(read_number(&inquiry, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU);
    traits->shares_host_memory = read_number(&inquiry, CL_DEVICE_HOST_UNIFIED_MEMORY) &&
                                 !os_is_switched_on("CILGPU_OPENCL_COPY");
    uint64_t floats = read_number(&inquiry, CL_DEVICE_SINGLE_FP_CONFIG);
    traits->rounds_float_division = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    traits->flushes_subnormals = !(floats & CL_FP_DENORM);
    return opencl_check(inquiry.failure, "describe the device", diag);
}
