#include "hostglue/coreclr/metadata.h"

#include "hostglue/reply_buffer.h"
#include "hostglue/symbols/symbols.h"

enum { USUAL_ROOM_BYTES = 32768 };

static _Thread_local ClrAnswerer *installed;

ClrAnswerer *coreclr_use(ClrAnswerer *answerer)
{
    ClrAnswerer *previous = installed;
    installed = answerer;
    return previous;
}

bool coreclr_ask(ClrQuestion question, DiagCode code, Diag *diag)
{
    question.room_bytes = USUAL_ROOM_BYTES;
    for (;;) {
        reply_begin();
        question.room = reply_allocate(question.room_bytes, diag);
        if (!question.room)
            return false;
        question.used_bytes = 0;
        question.failure = NULL;
        installed(&question);
        if (question.used_bytes <= question.room_bytes)
            break;
        question.room_bytes = 2 * question.used_bytes;
    }
    if (code == DIAG_METADATA && question.is_damage)
        code = DIAG_INVALID_IL;
    return !question.failure || diag_fail(diag, code, NULL, "%s", question.failure);
}

static bool ask(ClrQuestion question, Diag *diag)
{
    return coreclr_ask(question, DIAG_METADATA, diag);
}

static bool describe_type(CilTypeId type, CilTypeInfo *info, Diag *diag)
{
    *info = (CilTypeInfo){0};
    return ask((ClrQuestion){.topic = CLR_TYPE, .subject = type, .info = info}, diag);
}

static bool describe_field(CilFieldId field, CilFieldInfo *info, Diag *diag)
{
    *info = (CilFieldInfo){0};
    return ask((ClrQuestion){.topic = CLR_FIELD, .subject = field, .info = info}, diag);
}

static bool describe_method(CilMethodId method, CilMethodInfo *info, Diag *diag)
{
    *info = (CilMethodInfo){0};
    return ask((ClrQuestion){.topic = CLR_METHOD, .subject = method, .info = info}, diag);
}

static bool read_body(CilMethodId method, CilBodyInfo *info, Diag *diag)
{
    *info = (CilBodyInfo){0};
    return ask((ClrQuestion){.topic = CLR_BODY, .subject = method, .info = info}, diag);
}

static bool resolve_token(CilMethodId user, uint32_t token, CilTokenInfo *info, Diag *diag)
{
    *info = (CilTokenInfo){0};
    return ask((ClrQuestion){.topic = CLR_TOKEN, .subject = user, .token = token, .info = info},
               diag);
}

static bool resolve_virtual(CilTypeId type, CilMethodId method, CilMethodId *target, Diag *diag)
{
    return ask(
        (ClrQuestion){
            .topic = CLR_VIRTUAL, .subject = type, .other = method, .info = (void *)target},
        diag);
}

static bool is_instance(CilTypeId type, CilTypeId target)
{
    bool answer = false;
    Diag ignored;
    ClrQuestion question = {
        .topic = CLR_INSTANCE, .subject = type, .other = target, .info = &answer};
    return ask(question, &ignored) && answer;
}

static bool name_member(CilTypeId enumeration, int32_t value, const char **name)
{
    Diag ignored;
    *name = NULL;
    ClrQuestion question = {.topic = CLR_MEMBER_NAME,
                            .subject = enumeration,
                            .token = (uint32_t)value,
                            .info = (void *)name};
    return ask(question, &ignored) && *name;
}

static bool find_substitute(CilMethodId method, CilMethodId *substitute, Diag *diag)
{
    return ask(
        (ClrQuestion){.topic = CLR_SUBSTITUTE, .subject = method, .info = (void *)substitute},
        diag);
}

static uint32_t recursion_depth(CilMethodId method)
{
    uint32_t depth = 0;
    Diag ignored;
    ask((ClrQuestion){.topic = CLR_RECURSION_DEPTH, .subject = method, .info = &depth}, &ignored);
    return depth;
}

static CilConversions conversions(void)
{
    CilConversions answer = {0};
    Diag ignored;
    ask((ClrQuestion){.topic = CLR_CONVERSIONS, .info = &answer}, &ignored);
    return answer;
}

static bool find_line(CilMethodId method, uint32_t il_offset, CilLine *line)
{
    SymbolsMethod place = {0};
    Diag ignored;
    ClrQuestion question = {.topic = CLR_SYMBOLS, .subject = method, .info = &place};
    return ask(question, &ignored) && symbols_find_line(&place, il_offset, line);
}

const CilHost coreclr_metadata = {.conversions = conversions,
                                  .describe_type = describe_type,
                                  .describe_field = describe_field,
                                  .describe_method = describe_method,
                                  .read_body = read_body,
                                  .resolve_token = resolve_token,
                                  .resolve_virtual = resolve_virtual,
                                  .is_instance = is_instance,
                                  .name_member = name_member,
                                  .find_substitute = find_substitute,
                                  .recursion_depth = recursion_depth,
                                  .find_line = find_line};
