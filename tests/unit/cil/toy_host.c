#include "tests/unit/cil/toy_host.h"

struct CilHostType {
    CilTypeInfo info;
};
struct CilHostField {
    CilFieldInfo info;
};
struct CilHostMethod {
    CilMethodInfo info;
    ToyCode code;
};

static struct CilHostType nothing = {{.name = "System.Void", .kind = CIL_VOID}};
static struct CilHostType integer = {{.name = "System.Int32", .kind = CIL_I32, .size_bytes = 4}};
static struct CilHostType integers = {{.name = "System.Int32[]",
                                       .kind = CIL_ARRAY,
                                       .is_vector = true,
                                       .rank = 1,
                                       .element = &integer}};
static struct CilHostType program = {{.name = "Program", .kind = CIL_CLASS}};
static struct CilHostType pair;

static struct CilHostField output = {{"Output", &program, {&integers, false}, true, 0, NULL}};
static struct CilHostField scale = {{"Scale", &program, {&integer, false}, true, 0, NULL}};
static struct CilHostField first = {{"First", &pair, {&integer, false}, false, 0, NULL}};
static struct CilHostField second = {{"Second", &pair, {&integer, false}, false, 4, NULL}};
static CilFieldId pair_fields[] = {&first, &second};
static struct CilHostType pair = {
    {.name = "Pair", .kind = CIL_STRUCT, .size_bytes = 8, .field_count = 2, .fields = pair_fields}};

static const CilTypeUse variables[] = {{&integer, false}, {&integers, false}, {&pair, false}};
static struct CilHostMethod kernel_method = {.info = {.name = "Kernel",
                                                      .owner = &program,
                                                      .is_static = true,
                                                      .result = {&nothing, false},
                                                      .parameter_count = 1,
                                                      .parameters = variables}};
static struct CilHostMethod helper_method = {.info = {.name = "Helper",
                                                      .owner = &program,
                                                      .is_static = true,
                                                      .result = {&integer, false},
                                                      .parameter_count = 1,
                                                      .parameters = variables}};

static bool describe_type(CilTypeId type, CilTypeInfo *info, Diag *diag)
{
    (void)diag;
    *info = type->info;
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
    *info = (CilBodyInfo){.code = method->code.bytes,
                          .code_bytes = (uint32_t)method->code.size_bytes,
                          .local_count = sizeof variables / sizeof *variables,
                          .locals = variables};
    return true;
}

static bool resolve_token(CilMethodId user, uint32_t token, CilTokenInfo *info, Diag *diag)
{
    (void)user;
    static const CilTokenInfo tokens[] = {{0},
                                          {.type = &integer},
                                          {.field = &output},
                                          {.field = &scale},
                                          {.method = &helper_method},
                                          {.field = &second},
                                          {.type = &pair}};
    if (!token || token >= sizeof tokens / sizeof *tokens)
        return diag_fail(diag, DIAG_METADATA, NULL, "Token %u names nothing", token);
    *info = tokens[token];
    return true;
}

static bool resolve_virtual(CilTypeId type, CilMethodId method, CilMethodId *target, Diag *diag)
{
    (void)type;
    (void)diag;
    *target = method;
    return true;
}

static bool is_instance(CilTypeId type, CilTypeId target)
{
    return type == target;
}

static bool find_line(CilMethodId method, uint32_t il_offset, CilLine *line)
{
    *line = (CilLine){"Program.cs", 10 + il_offset};
    return method == &kernel_method;
}

bool toy_compile(ToyCode kernel, ToyCode helper, CilKernel *compiled, Diag *diag)
{
    static const CilHost host = {.describe_type = describe_type,
                                 .describe_field = describe_field,
                                 .describe_method = describe_method,
                                 .read_body = read_body,
                                 .resolve_token = resolve_token,
                                 .resolve_virtual = resolve_virtual,
                                 .is_instance = is_instance,
                                 .find_line = find_line};
    kernel_method.code = kernel;
    helper_method.code = helper;
    return cil_compile(&(CilRequest){.host = &host, .method = &kernel_method}, compiled, diag);
}
