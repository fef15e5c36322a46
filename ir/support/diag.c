#include "ir/support/diag.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_REFUSAL = 1000, FIRST_OTHER_FAILURE = 2000 };

typedef struct CodeInfo {
    DiagCode code;
    const char *exception, *remedy;
} CodeInfo;

#define AS_INFO(name, number, exception, remedy) {DIAG_##name, exception, remedy},
static const CodeInfo codes[] = {DIAG_CODES(AS_INFO)};

static CodeInfo code_info(DiagCode code)
{
    for (size_t index = 0; index < sizeof codes / sizeof *codes; index++)
        if (codes[index].code == code)
            return codes[index];
    return (CodeInfo){code, DIAG_INVALID_OPERATION, NULL};
}

typedef struct Text {
    char *bytes;
    size_t length, capacity;
    bool is_full;
} Text;

/* Ends a text that overflowed before its last UTF-8 sequence, which may be incomplete. */
static void cut(Text *text)
{
    size_t end = text->capacity - 1;
    while (end > 0 && (text->bytes[end - 1] & 0xc0) == 0x80)
        end--;
    if (end > 0 && (text->bytes[end - 1] & 0x80))
        end--;
    text->bytes[end] = '\0';
    text->is_full = true;
}

__attribute__((format(printf, 2, 0))) static void append_list(Text *text, const char *format,
                                                              va_list arguments)
{
    if (text->is_full)
        return;
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length < 0)
        text->bytes[text->length] = '\0';
    else if ((size_t)length >= room)
        cut(text);
    else
        text->length += (size_t)length;
}

__attribute__((format(printf, 2, 3))) static void append(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(text, format, arguments);
    va_end(arguments);
}

static void set_text(char *field, size_t capacity, const char *value)
{
    field[0] = '\0';
    append(&(Text){.bytes = field, .capacity = capacity}, "%s", value);
}

static void append_sites(Diag *diag, Text *message, const Site *innermost)
{
    for (const Site *site = innermost; site; site = site->inlined_at) {
        append(message, "\n  %s %s IL_%04x", site == innermost ? "at" : "from",
               site->method ? site->method : "?", site->il_offset);
        if (!site->line || !site->file)
            continue;
        append(message, " (%s:%u)", site->file, site->line);
        if (!diag->line) {
            diag->line = site->line;
            set_text(diag->file, sizeof diag->file, site->file);
        }
    }
}

bool diag_refuse(Diag *diag, DiagCode code, const Site *site, const char *text, const char *remedy)
{
    /* Built aside, so that an argument may be a field of `diag` itself. */
    Diag failure = {.code = code};
    Text message = {.bytes = failure.message, .capacity = sizeof failure.message};
    append(&message, "%s", text);
    failure.cause_bytes = (uint32_t)message.length;
    CodeInfo info = code_info(code);
    if (remedy || info.remedy)
        append(&message, "; %s", remedy ? remedy : info.remedy);
    append_sites(&failure, &message, site);
    *diag = failure;
    return diag_raise_as(diag, info.exception, NULL);
}

bool diag_fail(Diag *diag, DiagCode code, const Site *site, const char *format, ...)
{
    char text[DIAG_MESSAGE_BYTES + 1] = ""; /* one more, so that the cut is made above */
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(text, sizeof text, format, arguments) < 0)
        text[0] = '\0';
    va_end(arguments);
    return diag_refuse(diag, code, site, text, NULL);
}

bool diag_raise_as(Diag *diag, const char *exception, const char *parameter)
{
    if (exception)
        set_text(diag->exception, sizeof diag->exception, exception);
    if (parameter)
        set_text(diag->parameter, sizeof diag->parameter, parameter);
    return false;
}

bool diag_is_refusal(DiagCode code)
{
    return (int)code > FIRST_REFUSAL && (int)code < FIRST_OTHER_FAILURE;
}
