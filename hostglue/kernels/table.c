/* One method has a kernel for each set of types and delegates that it was called with, and those
 * form a digital search tree. The first has a key made from the method. A call that a kernel does
 * not fit goes on to the key made from that kernel's and from the case that differed. So a search
 * visits about one node for each specialised capture, however many kernels there are. */
#include "hostglue/kernels/table.h"

#include "hostglue/kernels/store.h"
#include "ir/os/clock.h"

#include <stdlib.h>
#include <xxhash.h>

enum { COMPILE_ATTEMPTS = 4 };

static uint64_t next_key(uint64_t key, const CilCase *edge)
{
    uintptr_t words[] = {(uintptr_t)edge->type, (uintptr_t)edge->method, edge->has_target};
    return XXH3_64bits_withSeed(words, sizeof words, key);
}

static KernelEntry **bucket_of(KernelTable *table, uint64_t key)
{
    return &table->buckets[key % KERNEL_TABLE_BUCKETS];
}

static KernelEntry *look_up(KernelTable *table, uint64_t key)
{
    KernelEntry *entry = *bucket_of(table, key);
    while (entry && (entry->kernel->key != key || entry->kernel->is_retired))
        entry = entry->next;
    return entry;
}

/* Takes over the caller's hold. */
static KernelEntry *add(KernelTable *table, Kernel *kernel, Diag *diag)
{
    KernelEntry *entry = host_allocate(sizeof *entry, diag);
    if (!entry) {
        kernel_release(kernel);
        return NULL;
    }
    KernelEntry **bucket = bucket_of(table, kernel->key);
    *entry = (KernelEntry){.kernel = kernel, .next = *bucket};
    return *bucket = entry;
}

typedef struct Search {
    KernelTable *table;
    Marshal *marshal;
    HostDomain domain;
    const CilCase *body;
    int compile_count;
} Search;

static Kernel *compile(Search *search, uint64_t key)
{
    if (search->marshal->postpones) {
        diag_fail(search->marshal->diag, DIAG_CANCELLED, NULL, "the loop has yet to be compiled");
        return NULL;
    }
    if (search->compile_count++ == COMPILE_ATTEMPTS) {
        diag_fail(search->marshal->diag, DIAG_HOST, NULL,
                  "another thread keeps replacing the objects that the loop captures");
        return NULL;
    }
    uint64_t start_ns = clock_now_ns();
    Kernel *kernel = kernel_compile(search->marshal, search->domain, search->body);
    search->marshal->import_ns += clock_now_ns() - start_ns;
    if (kernel)
        store_add(kernel, key);
    return kernel;
}

static KernelEntry *fetch(Search *search, uint64_t key)
{
    Kernel *kernel = store_find(key);
    if (!kernel)
        kernel = compile(search, key);
    return kernel ? add(search->table, kernel, search->marshal->diag) : NULL;
}

static MarshalFit try_kernel(const Search *search, KernelEntry *entry)
{
    Kernel *kernel = entry->kernel;
    store_note_use(kernel);
    if (kernel->domain == search->domain && kernel->body.method == search->body->method &&
        kernel->compiled.plan.follows == search->marshal->follows &&
        kernel->body.has_target == search->body->has_target &&
        kernel->compiled.module->is_strict == search->marshal->is_strict)
        return marshal_select(search->marshal, &kernel->compiled, &entry->memo);
    search->marshal->difference = *search->body; /* two keys collide */
    return MARSHAL_DIFFERS;
}

KernelEntry *kernel_table_find(KernelTable *table, Marshal *marshal, HostDomain domain,
                               const CilCase *body)
{
    Search search = {table, marshal, domain, body};
    uint64_t key = next_key(marshal->is_strict ? ~domain : domain,
                            &(CilCase){.method = body->method, .has_target = body->has_target});
    key += marshal->follows;
    for (;;) {
        KernelEntry *entry = look_up(table, key);
        if (!entry)
            entry = fetch(&search, key);
        switch (entry ? try_kernel(&search, entry) : MARSHAL_FAILED) {
        case MARSHAL_FAILED:
            return NULL;
        case MARSHAL_FITS:
            return entry;
        case MARSHAL_DIFFERS:
            key = next_key(key, &marshal->difference);
            break;
        case MARSHAL_OUTDATED:
            store_retire(entry->kernel);
            break;
        }
    }
}

static void drop(KernelTable *table, bool drops_all)
{
    for (size_t i = 0; i < KERNEL_TABLE_BUCKETS; i++)
        for (KernelEntry **link = &table->buckets[i]; *link;) {
            KernelEntry *entry = *link;
            if (!drops_all && !entry->kernel->is_retired) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            if (entry->program)
                runtime_program_destroy(entry->program);
            ir_guard_destroy(entry->memo.lookups);
            kernel_release(entry->kernel);
            host_release(entry);
        }
}

void kernel_table_sweep(KernelTable *table)
{
    unsigned retirements = store_retirements();
    if (table->retirements != retirements)
        drop(table, false);
    table->retirements = retirements;
}

void kernel_table_release(KernelTable *table)
{
    drop(table, true);
}
