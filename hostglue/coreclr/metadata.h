/* The importer's view of a program that runs on .NET, answered by the shim's Clr/Metadata.cs. */
#ifndef CILGPU_HOSTGLUE_CORECLR_METADATA_H
#define CILGPU_HOSTGLUE_CORECLR_METADATA_H

#include "cil/host.h"

#include <stddef.h>

/* Mirrored in the shim. The last three serve the command line. */
typedef enum ClrTopic {
    CLR_TYPE,
    CLR_FIELD,
    CLR_METHOD,
    CLR_BODY,
    CLR_TOKEN,
    CLR_VIRTUAL,
    CLR_INSTANCE,
    CLR_MEMBER_NAME,
    CLR_SUBSTITUTE,
    CLR_RECURSION_DEPTH,
    CLR_SYMBOLS,
    CLR_CONVERSIONS,
    CLR_OPEN_ASSEMBLY,
    CLR_DEFINITION,
    CLR_IS_OPEN
} ClrTopic;

typedef struct ClrQuestion {
    ClrTopic topic;
    uint32_t token;
    const void *subject, *other;
    void *info;
    uint8_t *room; /* for what `info` points to */
    size_t room_bytes;
    size_t used_bytes; /* more than there is room for: ask again with at least this much */
    const char *failure;
    bool is_damage; /* the failure lies in the assembly, not in its references */
} ClrQuestion;

/* One managed entry serves all topics, because each method costs time to compile. */
typedef void ClrAnswerer(ClrQuestion *question);

/* Chooses who answers this thread's questions, and returns who did. Each load context may have its
 * own copy of the shim, with its own ids. */
ClrAnswerer *coreclr_use(ClrAnswerer *answerer);

/* An exception fails with its message and `code`; DIAG_METADATA may become DIAG_INVALID_IL. */
bool coreclr_ask(ClrQuestion question, DiagCode code, Diag *diag);

/* This host's ids are those of the shim's Handles. */
extern const CilHost coreclr_metadata;

#endif
