#include "tests/unit/cil/toy_host.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// clang-format off
#define TOY_TYPES(X) /* name, full name, kind, size, the rest */ \
    X(VOID, "System.Void", VOID, 0) \
    X(INT, "System.Int32", I32, 4) \
    X(PAIR, "Pair", STRUCT, 8) \
    X(BOOL, "System.Boolean", BOOL, 1) \
    X(BYTE, "System.Byte", U8, 1) \
    X(CHAR, "System.Char", CHAR, 2) \
    X(LONG, "System.Int64", I64, 8) \
    X(NINT, "System.IntPtr", NINT, 8) \
    X(FLOAT, "System.Single", F32, 4) \
    X(DOUBLE, "System.Double", F64, 8) \
    X(POINTER, "System.Int32*", POINTER, 8) \
    X(OBJECT, "System.Object", CLASS, 0) \
    X(STRING, "System.String", CLASS, 8, .is_sealed = true) \
    X(ARRAY, "System.Array", CLASS, 0) \
    X(INTS, "System.Int32[]", ARRAY, 8, VECTOR_OF(INT)) \
    X(FLOATS, "System.Single[]", ARRAY, 8, VECTOR_OF(FLOAT)) \
    X(PAIRS, "Pair[]", ARRAY, 8, VECTOR_OF(PAIR)) \
    X(JAGGED, "System.Int32[][]", ARRAY, 8, VECTOR_OF(INTS)) \
    X(SHAPES, "Shape[]", ARRAY, 8, VECTOR_OF(SHAPE)) \
    X(HOLDERS, "Holder[]", ARRAY, 8, VECTOR_OF(HOLDER)) \
    X(GRID, "System.Int32[,]", ARRAY, 8, .rank = 2, .element = &types[INT]) \
    X(HOLDER, "Holder", STRUCT, 24) \
    X(UNION, "Union", STRUCT, 8) \
    X(SHAPE, "Shape", CLASS, 16) \
    X(CIRCLE, "Circle", CLASS, 24, .base = &types[SHAPE], .is_sealed = true) \
    X(CLOSURE, "Program+<>c__DisplayClass0", CLASS, 16, .is_sealed = true) \
    X(FUNCTION, "System.Func`1", CLASS, 64, OF_INT, .is_delegate = true, .is_sealed = true) \
    X(SPAN, "System.Span`1", STRUCT, 16, OF_INT) \
    X(MEMORY, "System.Memory`1", STRUCT, 16, OF_INT) \
    X(SEGMENT, "System.ArraySegment`1", STRUCT, 16, OF_INT) \
    X(NULLABLE, "System.Nullable`1", STRUCT, 8, OF_INT) \
    X(LIST, "System.Collections.Generic.List`1", CLASS, 16, OF_INT) \
    X(EXCEPTION, "System.Exception", CLASS, 64) \
    X(TYPE, "System.Type", CLASS, 8) \
    X(MATH, "System.Math", CLASS, 0) \
    X(UNSAFE, "System.Runtime.CompilerServices.Unsafe", CLASS, 0) \
    X(INTERLOCKED, "System.Threading.Interlocked", CLASS, 0) \
    X(PROGRAM, "Program", CLASS, 0)
// clang-format on

#define AS_ENUM(id, ...) id,
enum { TOY_TYPES(AS_ENUM) TYPE_COUNT };

struct CilHostType {
    CilTypeInfo info;
};
struct CilHostField {
    CilFieldInfo info;
};
struct CilHostMethod {
    CilMethodInfo info;
};

static struct CilHostType types[TYPE_COUNT];
static const CilTypeId just_int[] = {&types[INT]};

#define VECTOR_OF(id) .is_vector = true, .rank = 1, .element = &types[id]
#define OF_INT .argument_count = 1, .arguments = just_int
#define AS_TYPE(id, text, type_kind, ...) \
    {{.name = (text), .kind = CIL_##type_kind, .size_bytes = __VA_ARGS__}},
static struct CilHostType types[TYPE_COUNT] = {TOY_TYPES(AS_TYPE)};

#define A(id) {&types[id], false}
#define REF(id) {&types[id], true}
#define STATIC(name, type)                                       \
    {                                                            \
        {                                                        \
            name, &types[PROGRAM], A(type), true, false, 0, NULL \
        }                                                        \
    }
#define FIELD(owner, name, use, offset)                          \
    {                                                            \
        {                                                        \
            name, &types[owner], use, false, false, offset, NULL \
        }                                                        \
    }

// clang-format off
static struct CilHostField fields[] = {
    STATIC("Output", INTS), STATIC("Scale", INT), FIELD(PAIR, "Second", A(INT), 4),
    FIELD(PAIR, "First", A(INT), 0), STATIC("Floats", FLOATS), STATIC("Pairs", PAIRS),
    STATIC("Jagged", JAGGED), STATIC("Shapes", SHAPES), STATIC("Holders", HOLDERS),
    STATIC("Grid", GRID), STATIC("Holder", HOLDER), STATIC("Shape", SHAPE),
    STATIC("Function", FUNCTION), STATIC("Memory", MEMORY), STATIC("Segment", SEGMENT),
    STATIC("List", LIST), STATIC("Text", STRING), STATIC("Anything", OBJECT),
    STATIC("Ratio", DOUBLE), STATIC("Maybe", NULLABLE),
    FIELD(HOLDER, "Row", A(INTS), 0), FIELD(HOLDER, "Pair", A(PAIR), 8),
    FIELD(HOLDER, "Flag", A(BYTE), 16), FIELD(UNION, "Bits", A(LONG), 0),
    FIELD(UNION, "High", A(FLOAT), 4), FIELD(SHAPE, "Next", A(SHAPE), 0),
    FIELD(SHAPE, "Sides", A(INT), 8), FIELD(CIRCLE, "Points", A(FLOATS), 16),
    FIELD(CLOSURE, "row", A(INTS), 0), FIELD(CLOSURE, "count", A(INT), 8),
    FIELD(SPAN, "_reference", REF(INT), 0), FIELD(SPAN, "_length", A(INT), 8),
    FIELD(MEMORY, "_object", A(OBJECT), 0), FIELD(MEMORY, "_index", A(INT), 8),
    FIELD(MEMORY, "_length", A(INT), 12), FIELD(SEGMENT, "_array", A(INTS), 0),
    FIELD(SEGMENT, "_offset", A(INT), 8), FIELD(SEGMENT, "_count", A(INT), 12),
    FIELD(NULLABLE, "hasValue", A(BOOL), 0), FIELD(NULLABLE, "value", A(INT), 4),
    FIELD(LIST, "_items", A(INTS), 0), FIELD(LIST, "_size", A(INT), 8),
    {{"Table", &types[PROGRAM], A(UNION), true, false, 0, (const uint8_t *)"12345678"}}};

#define TAKES(...) \
    .parameter_count = COUNT(((CilTypeUse[]){__VA_ARGS__})), \
    .parameters = (const CilTypeUse[]){__VA_ARGS__}
#define METHOD(type, text, ...) {{.owner = &types[type], .name = (text), .result = __VA_ARGS__}}
#define SHARED .is_static = true

enum { KERNEL, HELPER, SHAPE_AREA, CIRCLE_AREA, LAMBDA };

/* The first TOY_BODY_COUNT have IL. */
static struct CilHostMethod methods[] = {
    METHOD(PROGRAM, "Kernel", A(VOID), SHARED, TAKES(A(INT))),
    METHOD(PROGRAM, "Helper", A(INT), SHARED, TAKES(A(INT))),
    METHOD(SHAPE, "Area", A(INT), .is_virtual = true),
    METHOD(CIRCLE, "Area", A(INT)),
    METHOD(CLOSURE, "<Kernel>b__0", A(INT), TAKES(A(INT))),
    METHOD(PROGRAM, "Pick", REF(INT), SHARED, OF_INT, TAKES(REF(INT), A(INTS))),
    METHOD(PAIR, ".ctor", A(VOID), TAKES(A(INT))),
    METHOD(HOLDER, "With", A(HOLDER), TAKES(A(PAIR), A(DOUBLE))),
    METHOD(SHAPE, "Dispose", A(VOID), .is_virtual = true),
    METHOD(CLOSURE, ".ctor", A(VOID)),
    METHOD(FUNCTION, ".ctor", A(VOID), TAKES(A(OBJECT), A(NINT))),
    METHOD(FUNCTION, "Invoke", A(INT), .is_virtual = true, TAKES(A(INT))),
    METHOD(EXCEPTION, ".ctor", A(VOID), TAKES(A(STRING))),
    METHOD(GRID, ".ctor", A(VOID), TAKES(A(INT), A(INT))),
    METHOD(GRID, "Get", A(INT), TAKES(A(INT), A(INT))),
    METHOD(GRID, "Set", A(VOID), TAKES(A(INT), A(INT), A(INT))),
    METHOD(ARRAY, "GetLength", A(INT), TAKES(A(INT))),
    METHOD(ARRAY, "Copy", A(VOID), SHARED, TAKES(A(ARRAY), A(ARRAY), A(INT))),
    METHOD(ARRAY, "Clear", A(VOID), SHARED, TAKES(A(ARRAY), A(INT), A(INT))),
    METHOD(STRING, "get_Chars", A(CHAR), TAKES(A(INT))),
    METHOD(STRING, "Equals", A(BOOL), SHARED, TAKES(A(STRING), A(STRING))),
    METHOD(SPAN, "get_Item", REF(INT), TAKES(A(INT))),
    METHOD(SPAN, "Fill", A(VOID), TAKES(A(INT))),
    METHOD(MEMORY, "get_Span", A(SPAN)),
    METHOD(SEGMENT, "get_Item", A(INT), TAKES(A(INT))),
    METHOD(LIST, "get_Item", A(INT), TAKES(A(INT))),
    METHOD(LIST, "set_Item", A(VOID), TAKES(A(INT), A(INT))),
    METHOD(MATH, "Sqrt", A(DOUBLE), SHARED, TAKES(A(DOUBLE))),
    METHOD(MATH, "Max", A(FLOAT), SHARED, TAKES(A(FLOAT), A(FLOAT))),
    METHOD(UNSAFE, "Add", REF(INT), SHARED, OF_INT, TAKES(REF(INT), A(INT))),
    METHOD(UNSAFE, "As", REF(FLOAT), SHARED, OF_INT, TAKES(REF(INT))),
    METHOD(INTERLOCKED, "Add", A(INT), SHARED, TAKES(REF(INT), A(INT))),
    METHOD(INTERLOCKED, "CompareExchange", A(INT), SHARED, TAKES(REF(INT), A(INT), A(INT))),
    METHOD(TYPE, "GetTypeFromHandle", A(TYPE), SHARED, TAKES(A(NINT))),
    METHOD(TYPE, "op_Equality", A(BOOL), SHARED, TAKES(A(TYPE), A(TYPE)))};

static const CilTypeUse locals[] = {A(INT), A(INTS), A(PAIR), REF(INT), A(DOUBLE), A(OBJECT),
                                    A(HOLDER), A(SPAN), A(UNION)};
// clang-format on

static const ToyCode *supplied;

static bool describe_type(CilTypeId type, CilTypeInfo *info, Diag *diag)
{
    (void)diag;
    static CilFieldId declared[COUNT(fields)];
    *info = type->info;
    info->fields = declared;
    for (size_t k = 0; k < COUNT(fields); k++)
        if (fields[k].info.owner == type && !fields[k].info.is_static)
            declared[info->field_count++] = &fields[k];
    return true;
}

static bool describe_field(CilFieldId field, CilFieldInfo *info, Diag *diag)
{
    (void)diag;
    *info = field->info;
    return true;
}

static bool describe_method(CilMethodId method, CilMethodInfo *info, Diag *diag)
{
    (void)diag;
    *info = method->info;
    return true;
}

static bool read_body(CilMethodId method, CilBodyInfo *info, Diag *diag)
{
    (void)diag;
    *info = (CilBodyInfo){0};
    if (method - methods < TOY_BODY_COUNT) {
        const ToyCode *code = &supplied[method - methods];
        *info = (CilBodyInfo){.code = code->bytes,
                              .code_bytes = (uint32_t)code->size_bytes,
                              .local_count = COUNT(locals),
                              .locals = locals,
                              .handler_count = code->handler_count,
                              .handlers = code->handlers};
    }
    return true;
}

/* Nearly every number names something, or a fuzzer would seldom get past a token. */
static bool resolve_token(CilMethodId user, uint32_t token, CilTokenInfo *info, Diag *diag)
{
    (void)user;
    static const uint16_t text[] = {'"', 0xE9, 0xD800, '\n'};
    if (!token)
        return diag_fail(diag, DIAG_METADATA, NULL, "Token %u names nothing", token);
    uint8_t row = (uint8_t)token;
    const CilTokenInfo tables[] = {{.type = &types[row % COUNT(types)]},
                                   {.field = &fields[row % COUNT(fields)]},
                                   {.method = &methods[row % COUNT(methods)]},
                                   {.string = text, .string_length = row % (COUNT(text) + 1)}};
    *info = tables[(token >> 8) % COUNT(tables)];
    return true;
}

static bool resolve_virtual(CilTypeId type, CilMethodId method, CilMethodId *target, Diag *diag)
{
    (void)diag;
    bool overrides = type == &types[CIRCLE] && method == &methods[SHAPE_AREA];
    *target = overrides ? &methods[CIRCLE_AREA] : method;
    return true;
}

static bool is_instance(CilTypeId type, CilTypeId target)
{
    return type == target || type->info.base == target || target == &types[OBJECT];
}

static bool name_member(CilTypeId enumeration, int32_t value, const char **name)
{
    (void)enumeration;
    *name = "member";
    return value == 0;
}

static bool find_line(CilMethodId method, uint32_t il_offset, CilLine *line)
{
    *line = (CilLine){"Program.cs", 10 + il_offset};
    return method == &methods[KERNEL];
}

static bool observe(void *state, CilPlan *plan, uint32_t number, Diag *diag)
{
    (void)state;
    (void)diag;
    CilSource *source = &plan->sources.items[number];
    CilCase *next = source->cases;
    if (source->kind == CIL_SOURCE_TARGET) {
        *next++ = (CilCase){&types[CLOSURE]};
    } else if (source->declared == &types[FUNCTION]) {
        *next++ = (CilCase){&types[FUNCTION], &methods[LAMBDA], true};
    } else if (source->declared == &types[SHAPE]) {
        *next++ = (CilCase){&types[CIRCLE]};
        if (source->many)
            *next++ = (CilCase){&types[SHAPE]};
    } else if (source->declared) {
        *next++ = (CilCase){source->declared == &types[OBJECT] ? &types[INTS] : source->declared};
    }
    source->case_count = (uint32_t)(next - source->cases);
    return true;
}

static bool may_adapt(void *state, CilMethodId method)
{
    (void)state;
    (void)method;
    return false;
}

static bool compile(const ToyCode *bodies, const CilObserver *observer, CilKernel *compiled,
                    Diag *diag)
{
    static const CilHost host = {.describe_type = describe_type,
                                 .describe_field = describe_field,
                                 .describe_method = describe_method,
                                 .read_body = read_body,
                                 .resolve_token = resolve_token,
                                 .resolve_virtual = resolve_virtual,
                                 .is_instance = is_instance,
                                 .name_member = name_member,
                                 .find_line = find_line};
    supplied = bodies;
    CilRequest request = {.host = &host, .method = &methods[KERNEL], .observer = observer};
    bool accepted = cil_compile(&request, compiled, diag);
    supplied = NULL;
    return accepted;
}

bool toy_compile(ToyCode kernel, ToyCode helper, CilKernel *compiled, Diag *diag)
{
    return compile((ToyCode[TOY_BODY_COUNT]){kernel, helper}, NULL, compiled, diag);
}

bool toy_compile_all(const ToyCode bodies[TOY_BODY_COUNT], CilKernel *compiled, Diag *diag)
{
    return compile(bodies, &(CilObserver){.observe = observe, .may_adapt = may_adapt}, compiled,
                   diag);
}
