/* The one description of what C and the shim both declare. It prints the C compiler's view as C#,
 * which SharedTypeTests compares with the shim's. */
#include "cil/cil.h"
#include "hostglue/include/cilgpu.h"
#include "hostglue/shim_api.h"
#include "hostglue/symbols/symbols.h"
#include "ir/group/group.h"

#include <stdio.h>

enum { ENUM_VALUE_LIMIT = 64 };

/* Each prints a row: the kind, the shim's type, and a line for each member. */
#define ROW(kind, shim_type, ...) \
    (printf("new[] { \"%s\", \"%s\"", kind, shim_type), __VA_ARGS__, printf(" },\n"))

#define FIELDS(Type, kind, shim_type, ...)                                    \
    {                                                                         \
        typedef Type Subject;                                                 \
        ROW(kind, shim_type, __VA_ARGS__, printf(", \"%zu\"", sizeof(Type))); \
    }
#define STRUCT(Type, shim_type, ...) FIELDS(Type, "struct", shim_type, __VA_ARGS__)
#define TABLE(Type, shim_type, ...) FIELDS(Type, "table", shim_type, __VA_ARGS__)
#define F(field)                                                 \
    printf(", \"%s %zu %zu\"", #field, offsetof(Subject, field), \
           sizeof(__typeof__(((Subject *)NULL)->field)))

/* A switch, so that the compiler names any member that is left out. */
#define ENUM(Type, shim_type, prefix, members)               \
    printf("new[] { \"enum\", \"%s\"", shim_type);           \
    for (int value = 0; value < ENUM_VALUE_LIMIT; value++) { \
        const size_t skipped = sizeof(prefix) - 1;           \
        switch ((Type)value) {                               \
            members                                          \
        }                                                    \
    }                                                        \
    printf(", \"%zu\" },\n", sizeof(Type));
#define M(member)                                        \
    case member:                                         \
        printf(", \"%s %d\"", &#member[skipped], value); \
        break;

#define CONSTANTS(shim_type, ...) ROW("constants", shim_type, __VA_ARGS__);
#define C(shim_name, value) printf(", \"%s %d\"", #shim_name, value)

_Static_assert(offsetof(ShimClr, objects) == sizeof(void *), "the shim puts one entry first");

// clang-format off
static void print_structs(void)
{
    STRUCT(HostStorage, "HostStorage", F(address), F(resident), F(length))
    STRUCT(ShimOptions, "ShimOptions", F(backend), F(index), F(allow_cpu_fallback), F(fast_math))
    STRUCT(ShimDevice, "ShimDevice", F(executor), F(info), F(stream), F(device))
    STRUCT(RuntimeStorage, "RuntimeStorage", F(address), F(size_bytes))
    STRUCT(ShimFailure, "Failure", F(code), F(exception), F(parameter), F(message), F(thrown),
           F(details), F(inner_loops))
    STRUCT(CilThrow, "ThrowRecipe", F(steps), F(step_count), F(result))
    STRUCT(CilStep, "ThrowRecipe+Step", F(kind), F(number), F(id), F(items))
    STRUCT(RuntimeDeviceInfo, "RuntimeDeviceInfo", F(backend), F(index), F(name), F(memory_bytes),
           F(compute_units), F(warp_size), F(group_items), F(shared_bytes), F(has_double))
    STRUCT(RuntimeWatch, "RuntimeWatch", F(done), F(cancelled))
    STRUCT(RuntimeDryRun, "RuntimeDryRun", F(bounds), F(part_count), F(written_count), F(is_divisible),
           F(is_partial), F(groups_may_wait), F(keeper))
    STRUCT(RuntimeRun, "RuntimeRun", F(compile_ns), F(upload_ns), F(kernel_ns), F(download_ns),
           F(uploaded_bytes), F(downloaded_bytes), F(saved_bytes), F(launches), F(columns), F(total_ns),
           F(capture_ns), F(scalar_reason), F(fallback_reason), F(lanes), F(from_cache),
           F(guard_held), F(guard_reason), F(order_reason), F(followed), F(tiled))
    TABLE(HostShim, "Callbacks", F(open_storage), F(may_adapt), F(find_accessor), F(adapt),
          F(confirm), F(note_written), F(note_thrown), F(note_detail), F(suspend), F(resume), F(call_getter), F(make_rows), F(keep_rows))
}

static void print_numbers(void)
{
    ENUM(HostResult, "HostResult", "HOST_", M(HOST_OK) M(HOST_THREW) M(HOST_NO_MEMORY)
         M(HOST_MULTICAST) M(HOST_DYNAMIC_METHOD) M(HOST_THREAD_STATIC) M(HOST_OTHER_ROWS))
    ENUM(CilStepKind, "StepKind", "CIL_STEP_", M(CIL_STEP_NULL) M(CIL_STEP_UNKNOWN) M(CIL_STEP_TEXT)
         M(CIL_STEP_VALUE) M(CIL_STEP_ARRAY) M(CIL_STEP_STORE) M(CIL_STEP_BUILDER) M(CIL_STEP_BLANK)
         M(CIL_STEP_CALL) M(CIL_STEP_OBJECT))
    ENUM(RuntimeRollback, "Rollback", "RUNTIME_ROLL_BACK_", M(RUNTIME_ROLL_BACK_NONE)
         M(RUNTIME_ROLL_BACK_UNREPEATABLE) M(RUNTIME_ROLL_BACK_ALL))
    CONSTANTS("GpuBackend", C(Auto, CILGPU_AUTO), C(Cuda, RUNTIME_CUDA), C(OpenCL, RUNTIME_OPENCL),
              C(Cpu, RUNTIME_CPU))
    CONSTANTS("Failure", C(Fault, DIAG_FAULT), C(FromHost, DIAG_HOST), C(NoDeviceStarted, DIAG_DEVICE),
              C(NoMemory, DIAG_OUT_OF_MEMORY))
    CONSTANTS("Kernels.Item", C(GroupsX, IR_LAUNCH_GROUPS), C(ItemsX, IR_LAUNCH_ITEMS),
              C(X, IR_GROUP_ITEM_X), C(GroupX, IR_GROUP_GROUP_X), C(Flat, IR_GROUP_ITEM),
              C(WarpSize, IR_GROUP_WARP_SIZE), C(NativeWarps, IR_GROUP_NATIVE_WARPS))
}

static void print_structs_of_dotnet(void)
{
    STRUCT(HostObject, "Clr.HostObject", F(address), F(data), F(length), F(element_bytes))
    STRUCT(HostRows, "Clr.HostRows", F(references), F(count), F(stride_bytes), F(element_bytes),
           F(addresses), F(lengths))
    STRUCT(CilCase, "Clr.Identity", F(type), F(method), F(has_target), F(is_collectible))
    STRUCT(ClrQuestion, "Clr.Metadata+Question", F(topic), F(token), F(subject), F(other), F(info),
           F(room), F(room_bytes), F(used_bytes), F(failure), F(is_damage))
    STRUCT(CilTypeUse, "Clr.Metadata+TypeUse", F(type), F(by_ref))
    STRUCT(CilTypeInfo, "Clr.Metadata+TypeRecord", F(name), F(kind), F(is_enum), F(is_delegate),
           F(is_sealed), F(is_vector), F(is_third_party), F(rank), F(size_bytes), F(base), F(element),
           F(argument_count), F(arguments), F(field_count), F(fields), F(repeat_count))
    STRUCT(CilFieldInfo, "Clr.Metadata+FieldRecord", F(name), F(owner), F(type), F(is_static),
           F(is_detached), F(offset_bytes), F(data))
    STRUCT(CilMethodInfo, "Clr.Metadata+MethodRecord", F(name), F(owner), F(is_static), F(is_virtual),
           F(result), F(parameter_count), F(parameters), F(argument_count), F(arguments))
    STRUCT(CilHandler, "Clr.Metadata+HandlerRecord", F(kind), F(try_offset), F(try_length),
           F(handler_offset), F(handler_length))
    STRUCT(CilBodyInfo, "Clr.Metadata+BodyRecord", F(code), F(code_bytes), F(local_count), F(locals),
           F(handler_count), F(handlers), F(is_editable))
    STRUCT(CilTokenInfo, "Clr.Metadata+TokenRecord", F(type), F(method), F(field), F(string),
           F(string_length))
    STRUCT(SymbolsMethod, "Clr.Metadata+SymbolsRecord", F(path), F(module_id), F(token))
    TABLE(HostObjects, "Clr.Objects", F(create_pins), F(destroy_pins), F(release_pins), F(pin_handle),
          F(pin_references), F(pin_rows), F(pin_targets), F(pin_static), F(pin_detached),
          F(find_trigger), F(initialise), F(identify), F(open_delegate), F(extent), F(lower_bound),
          F(hold_collector))
}

static void print_numbers_of_dotnet(void)
{
    ENUM(CilTrigger, "Clr.Trigger", "CIL_TRIGGER_", M(CIL_TRIGGER_NONE) M(CIL_TRIGGER_FIELD)
         M(CIL_TRIGGER_CALL))
    ENUM(ClrTopic, "Clr.Metadata+Topic", "CLR_", M(CLR_TYPE) M(CLR_FIELD) M(CLR_METHOD) M(CLR_BODY)
         M(CLR_TOKEN) M(CLR_VIRTUAL) M(CLR_INSTANCE) M(CLR_MEMBER_NAME) M(CLR_SUBSTITUTE)
         M(CLR_RECURSION_DEPTH) M(CLR_SYMBOLS) M(CLR_CONVERSIONS)
         M(CLR_OPEN_ASSEMBLY) M(CLR_DEFINITION) M(CLR_IS_OPEN))
    ENUM(CilKind, "Clr.Metadata+Kind", "CIL_", M(CIL_VOID) M(CIL_BOOL) M(CIL_CHAR) M(CIL_I8) M(CIL_U8)
         M(CIL_I16) M(CIL_U16) M(CIL_I32) M(CIL_U32) M(CIL_I64) M(CIL_U64) M(CIL_NINT) M(CIL_NUINT)
         M(CIL_F32) M(CIL_F64) M(CIL_POINTER) M(CIL_STRUCT) M(CIL_CLASS) M(CIL_ARRAY))
}
// clang-format on

int main(void)
{
    puts("namespace Conformance { static partial class SharedTypeTests {");
    puts("static readonly string[][] described = {");
    print_structs();
    print_numbers();
    puts("#if NET");
    print_structs_of_dotnet();
    print_numbers_of_dotnet();
    puts("#endif");
    puts("}; } }");
    return 0;
}
