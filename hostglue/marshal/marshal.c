/* The life of one call: its memory, its pins and its failures. */
#include "hostglue/marshal/instances.h"
#include "ir/support/sizes.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct MarshalBlock {
    MarshalBlock *next;
    alignas(max_align_t) uint8_t bytes[];
};

bool marshal_begin(Marshal *marshal, const Host *host, MarshalWorkspace *workspace, Diag *diag)
{
    *marshal = (Marshal){.host = host,
                         .diag = diag,
                         .hold = {host->objects.hold_collector},
                         .scratch = workspace->scratch,
                         .rows = workspace->rows,
                         .unused_rows = &marshal->rows};
    marshal->pins = workspace->pins ? workspace->pins : host->objects.create_pins();
    if (!marshal->pins)
        return marshal_check(marshal, HOST_NO_MEMORY);
    *workspace = (MarshalWorkspace){0};
    return true;
}

void marshal_end(Marshal *marshal, MarshalWorkspace *workspace)
{
    marshal->host->objects.release_pins(marshal->pins);
    if (marshal->blocks) {
        while (marshal->blocks) {
            MarshalBlock *block = marshal->blocks;
            marshal->blocks = block->next;
            free(block);
        }
        /* If this fails, the next call uses blocks again. */
        Diag ignored;
        scratch_reserve(&marshal->scratch, marshal->used_bytes, 0, &ignored);
    }
    scratch_rest(&marshal->scratch);
    marshal_release(marshal->host, workspace);
    *workspace = (MarshalWorkspace){marshal->pins, marshal->scratch, marshal->rows};
}

void marshal_release(const Host *host, MarshalWorkspace *workspace)
{
    if (!workspace->pins)
        return;
    host->objects.destroy_pins(workspace->pins);
    scratch_release(&workspace->scratch);
    marshal_free_rows(workspace->rows);
}

void *marshal_allocate(Marshal *marshal, size_t count, size_t size_bytes)
{
    size_t total_bytes = size_round_up(count * size_bytes, alignof(max_align_t));
    marshal->used_bytes += total_bytes;
    if (marshal->used_bytes < marshal->scratch.capacity_bytes)
        return (uint8_t *)marshal->scratch.bytes + (marshal->used_bytes - total_bytes);
    MarshalBlock *block = malloc(sizeof *block + total_bytes);
    if (!block) {
        marshal_check(marshal, HOST_NO_MEMORY);
        return NULL;
    }
    block->next = marshal->blocks;
    marshal->blocks = block;
    return block->bytes;
}

void *marshal_allocate_zeroed(Marshal *marshal, size_t count, size_t size_bytes)
{
    void *memory = marshal_allocate(marshal, count, size_bytes);
    return memory ? memset(memory, 0, count * size_bytes) : NULL;
}

bool marshal_check(Marshal *marshal, HostResult result)
{
    static const struct {
        DiagCode code;
        const char *text;
    } failures[] = {
        [HOST_THREW] = {DIAG_HOST, "managed code threw while the loop's captures were read"},
        [HOST_NO_MEMORY] = {DIAG_OUT_OF_MEMORY, "out of memory while reading the loop's captures"},
        [HOST_MULTICAST] = {DIAG_DELEGATE, "a multicast delegate cannot run on a device"},
        [HOST_DYNAMIC_METHOD] = {DIAG_DELEGATE, "a DynamicMethod or a compiled expression has no "
                                                "IL that can be read"},
        [HOST_THREAD_STATIC] = {DIAG_RUNTIME_CALL, "a device cannot read a thread-static field"},
    };
    return result == HOST_OK ||
           diag_fail(marshal->diag, failures[result].code, NULL, "%s", failures[result].text);
}

bool marshal_check_binding(Marshal *marshal, const CilCase *identity)
{
    CilMethodInfo method;
    if (!identity->method || !identity->has_target)
        return true;
    if (!marshal->host->metadata->describe_method(identity->method, &method, marshal->diag))
        return false;
    return !method.is_static ||
           diag_fail(marshal->diag, DIAG_DELEGATE, NULL,
                     "a delegate binds the first argument of the static method %s", method.name);
}

bool marshal_is_named(const Host *host, CilTypeId type, const char *name)
{
    CilTypeInfo info;
    Diag ignored;
    return type && host->metadata->describe_type(type, &info, &ignored) &&
           strcmp(info.name, name) == 0;
}
