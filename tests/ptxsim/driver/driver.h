/* What the files of the Driver API share. */
#ifndef CILGPU_TESTS_PTXSIM_DRIVER_DRIVER_H
#define CILGPU_TESTS_PTXSIM_DRIVER_DRIVER_H

#include "tests/ptxsim/api.h"
#include "tests/ptxsim/machine/launch.h"

enum { DEVICE_LIMIT = 8, MULTIPROCESSOR_BLOCK_LIMIT = 32, RESERVED_SHARED_BYTES = 1024 };
enum { INITIAL_STACK_BYTES = 1024, STACK_LIMIT_BYTES = 512 << 10 };

/* The primary context of a device. */
struct Context {
    uint64_t references;
    uint32_t flags;
    Result error; /* once set, every call in the context gives it */
    uint64_t allocated_bytes, stack_bytes;
    Stream *default_stream, *streams;
    Event *events;
    Module *modules;
};

/* A point in a stream. Times come from one counter, which each command moves on. */
typedef struct Mark {
    Stream *stream;
    uint64_t time;
} Mark;

struct Event {
    Mark mark; /* without a stream until it is recorded */
    unsigned flags;
    Event *next;
};

/* One end of a copy. Pageable memory has no allocation. */
typedef struct Place {
    uint8_t *bytes;
    Allocation *allocation;
} Place;

typedef struct Command {
    enum { COMMAND_COPY, COMMAND_FILL, COMMAND_LAUNCH, COMMAND_WAIT } kind;
    Place to, from;
    size_t size_bytes;
    uint8_t fill;
    Launch launch;
    Result injected_failure;
    Mark awaited;
    void *owned; /* freed with the command */
    uint64_t time;
    struct Command *next;
} Command;

struct Stream {
    Context *context;
    uint32_t number;
    bool is_blocking; /* it and the default stream wait for each other */
    Command *first, *last;
    int command_count;
    uint64_t awaited_time; /* when it last finished waiting for an event */
    Stream *next;
};

/* calls.c */
enum {
    NEEDS_NOTHING = 0,
    NEEDS_DRIVER = 1,
    NEEDS_CONTEXT = 2 | NEEDS_DRIVER,
    ENDS_SOMETHING = 4 /* so it does its work even when it is to report a failure */
};

typedef struct Call {
    Context *context; /* the current one */
    Result result;
    bool may_go_on;
} Call;

Call begin_call(const char *name, unsigned needs);
void end_call(const Call *call);

/* Starts every function of the API. It holds the lock until the function returns. */
#define BEGIN_CALL(needs)                                                       \
    __attribute__((cleanup(end_call))) Call call = begin_call(__func__, needs); \
    if (!call.may_go_on)                                                        \
    return call.result

/* Complains in the name of the call, and returns `result`. */
PRINTS(2) Result refuse(Result result, const char *format, ...);

/* devices.c */
extern bool is_initialised;
Result check_device(int device);
uint32_t threads_per_multiprocessor(void);
uint32_t block_shared_limit_bytes(void);

/* errors.c */
bool ruins_context(Result result);

/* contexts.c */
Context *current_context(void);
Context *context_to_clean(void); /* the current one, or one that the outage kept from being so */
Context *context_of_device(int device);
void ruin_context(Context *context, Result error);
uint64_t free_bytes_in(const Context *context);
Result resize_stacks(Context *context, uint64_t stack_bytes);
void count_wait(const Context *context, bool blocks);

/* streams.c */
Stream *create_stream(Context *context, bool is_blocking);
void destroy_stream(Stream *stream);
Stream *find_stream(const Context *context, Stream *handle); /* it complains if there is none */
Result query(Context *context, Mark mark);

/* queue.c */
Mark mark_end_of(Stream *stream);
Result enqueue(Stream *stream, Command command);
void run_until(Mark mark);
void run_all(const Context *context);
void discard_commands(Stream *stream);

/* Waits for the device, as freeing does. It warns if a queued command names the object. */
void wait_to_free(const Context *context, const void *object, const char *warning);

/* hazards.c */
void record_use(Allocation *allocation, Use use, uint64_t queued_time);

/* modules.c */
Result check_function(const Context *context, const Function *function);

#endif
