/* Failures as ordinary results: a code, a message, and the exception a managed host raises. */
#ifndef CILGPU_IR_SUPPORT_DIAG_H
#define CILGPU_IR_SUPPORT_DIAG_H

#include <stdbool.h>
#include <stdint.h>

#define DIAG_NOT_SUPPORTED "System.NotSupportedException"
#define DIAG_INVALID_OPERATION "System.InvalidOperationException"

/* Numbers print as CG1001 and never change. Those below 2000 are refusals of a kernel. */
#define DIAG_CODES(X) /* name, number, exception, remedy */                                       \
    X(BOXING, 1001, DIAG_NOT_SUPPORTED, "keep the value typed, or pass it as a generic argument") \
    X(ALLOCATION, 1002, DIAG_NOT_SUPPORTED, "make it before the loop and capture it")             \
    X(EXCEPTION_HANDLER, 1003, DIAG_NOT_SUPPORTED,                                                \
      "test for the condition instead, or put the handler around the call to For")                \
    X(RECURSION, 1004, DIAG_NOT_SUPPORTED, "rewrite it as a loop")                                \
    X(RUNTIME_CALL, 1005, DIAG_NOT_SUPPORTED, "call it before the loop and capture the result")   \
    X(CAPTURE_WRITE, 1006, DIAG_NOT_SUPPORTED,                                                    \
      "update it with Interlocked, or write to a local, an array or an object's field instead")   \
    X(SHAPE_CHANGE, 1007, DIAG_NOT_SUPPORTED, "give the collection its shape before the loop")    \
    X(REFERENCE, 1008, DIAG_NOT_SUPPORTED, "keep the data in arrays and pass indices")            \
    X(INSTRUCTION, 1009, DIAG_NOT_SUPPORTED, "move that code out of the loop")                    \
    X(DELEGATE, 1010, DIAG_NOT_SUPPORTED, "pass one lambda or ordinary method")                   \
    X(LIMIT, 1011, DIAG_NOT_SUPPORTED, "split the work into smaller loops")                       \
    X(DEVICE_FEATURE, 1012, DIAG_NOT_SUPPORTED, "choose another device")                          \
    X(METADATA, 1013, DIAG_NOT_SUPPORTED, "put every referenced assembly beside the program")     \
    X(INVALID_IL, 1014, DIAG_NOT_SUPPORTED, "rebuild the assembly")                               \
    X(GROUP, 1015, DIAG_NOT_SUPPORTED,                                                            \
      "call Gpu.Launch, and make shared lengths from constants, captures and the group's size")   \
    X(UNBOUNDED, 1016, DIAG_NOT_SUPPORTED,                                                        \
      "put `using (GpuNativeMemory.Declare(start, lengthBytes))` around the call")                \
    X(UNKNOWN_TARGET, 2001, DIAG_NOT_SUPPORTED,                                                   \
      "run the program with CILGPU_DUMP set to a folder to see this kernel")                      \
    X(FAULT, 3001, DIAG_INVALID_OPERATION, NULL)                                                  \
    X(ARGUMENT, 3002, "System.ArgumentException", NULL)                                           \
    X(ARGUMENT_RANGE, 3003, "System.ArgumentOutOfRangeException", NULL)                           \
    X(DISPOSED, 3004, "System.ObjectDisposedException", NULL)                                     \
    X(HOST, 3005, DIAG_INVALID_OPERATION, NULL)                                                   \
    X(CANCELLED, 3006, "System.OperationCanceledException", NULL)                                 \
    X(NO_DEVICE, 4001, DIAG_INVALID_OPERATION, NULL)                                              \
    X(DEVICE, 4002, DIAG_INVALID_OPERATION, NULL)                                                 \
    X(OUT_OF_MEMORY, 4003, "System.OutOfMemoryException", NULL)                                   \
    X(SYNTAX, 5001, DIAG_INVALID_OPERATION, NULL)                                                 \
    X(INTERNAL, 5002, DIAG_INVALID_OPERATION, "this is a fault in cilgpu")

#define DIAG_AS_ENUM(name, number, exception, remedy) DIAG_##name = (number),
typedef enum DiagCode { DIAG_NONE, DIAG_CODES(DIAG_AS_ENUM) } DiagCode;

/* A place in the program, with the calls that led there. */
typedef struct Site {
    const char *method; /* as users read it: Physics.Weigh */
    const void *origin; /* the front end's handle of that method */
    uint32_t il_offset;
    uint32_t line; /* 0 until the front end looks it up, and where there are no symbols */
    const char *file;
    struct Site *inlined_at; /* NULL in the kernel body itself */
} Site;

enum { DIAG_MESSAGE_BYTES = 4096, DIAG_PATH_BYTES = 1024, DIAG_NAME_BYTES = 256 };
enum { DIAG_DETAIL_LIMIT = 16 };

/* Self-contained, so it outlives the compilation. Only `code` is valid before a failure. */
typedef struct Diag {
    DiagCode code;
    uint32_t line;         /* of the innermost site that has one, else 0 */
    const void *origin;    /* IrFault.origin of a fault, else NULL */
    const Site *site;      /* of a fault or a shared array, while its module lives; else NULL */
    int64_t index, length; /* the details of a fault */
    int64_t details[DIAG_DETAIL_LIMIT]; /* of a fault */
    uint32_t cause_bytes;               /* of the message, before its remedy and sites */
    char exception[DIAG_NAME_BYTES];
    char parameter[DIAG_NAME_BYTES]; /* ParamName, or empty */
    char file[DIAG_PATH_BYTES];
    char message[DIAG_MESSAGE_BYTES];
} Diag;

/* Sets every field and returns false. The message is the text, "; " and the code's remedy, then
 * a line per site: "  at Physics.Weigh IL_001a (Physics.cs:12)", "  from ...". `site` may be NULL.
 * Long text is cut at a character boundary. */
bool diag_fail(Diag *diag, DiagCode code, const Site *site, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The same, with a remedy that fits the case better than the code's; NULL for that one. */
bool diag_refuse(Diag *diag, DiagCode code, const Site *site, const char *text, const char *remedy);

/* Overrides the exception of a failure already set; either may be NULL. Returns false. */
bool diag_raise_as(Diag *diag, const char *exception, const char *parameter);

bool diag_is_refusal(DiagCode code);

#endif
