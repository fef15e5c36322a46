/* A plain list will do: an executor asks only for a kernel that it has not run before. Compiling
 * can run a static constructor, so it never happens under the lock. */
#include "hostglue/kernels/store.h"

#include "ir/os/threads.h"

enum { KERNEL_LIMIT = 1024, IR_LIMIT_BYTES = 256 << 20 };

static OsMutex lock = OS_MUTEX;
static Kernel *kernels[KERNEL_LIMIT];
static size_t kernel_count, ir_bytes;

/* The LRU clock is the count of additions, so that a warm call writes to nothing shared. */
static atomic_uint additions, retirements;

static size_t size_of(const Kernel *kernel)
{
    return kernel->compiled.module->arena.total_bytes;
}

static void retire_at(size_t position)
{
    Kernel *kernel = kernels[position];
    kernels[position] = kernels[--kernel_count];
    ir_bytes -= size_of(kernel);
    kernel->is_retired = true;
    retirements++;
    kernel_release(kernel);
}

static size_t position_of(uint64_t key)
{
    size_t position = 0;
    while (position < kernel_count && kernels[position]->key != key)
        position++;
    return position;
}

static size_t least_recently_used(void)
{
    unsigned now = additions;
    size_t oldest = 0;
    for (size_t i = 1; i < kernel_count; i++)
        if (now - kernels[i]->last_use > now - kernels[oldest]->last_use)
            oldest = i;
    return oldest;
}

Kernel *store_find(uint64_t key)
{
    os_lock(&lock);
    size_t position = position_of(key);
    Kernel *kernel = position < kernel_count ? kernel_hold(kernels[position]) : NULL;
    os_unlock(&lock);
    return kernel;
}

void store_add(Kernel *kernel, uint64_t key)
{
    os_lock(&lock);
    size_t position = position_of(key);
    if (position < kernel_count)
        retire_at(position);
    while (kernel_count == KERNEL_LIMIT ||
           (kernel_count && ir_bytes + size_of(kernel) > IR_LIMIT_BYTES))
        retire_at(least_recently_used());
    kernel->key = key;
    kernel->last_use = ++additions;
    kernels[kernel_count++] = kernel_hold(kernel);
    ir_bytes += size_of(kernel);
    os_unlock(&lock);
}

void store_note_use(Kernel *kernel)
{
    unsigned now = additions;
    if (kernel->last_use != now)
        kernel->last_use = now;
}

void store_retire(Kernel *kernel)
{
    os_lock(&lock);
    if (!kernel->is_retired)
        retire_at(position_of(kernel->key));
    os_unlock(&lock);
}

void store_retire_unloaded(HostDomain domain, const void *id)
{
    os_lock(&lock);
    for (size_t i = kernel_count; i-- > 0;)
        if (kernels[i]->domain == domain && kernel_is_made_for(kernels[i], id))
            retire_at(i);
    os_unlock(&lock);
}

unsigned store_retirements(void)
{
    return retirements;
}

bool store_has_captured(HostDomain domain, CilTypeId type)
{
    bool has_captured = false;
    os_lock(&lock);
    for (size_t i = 0; i < kernel_count && !has_captured; i++)
        has_captured = kernels[i]->domain == domain && kernel_captures(kernels[i], type);
    os_unlock(&lock);
    return has_captured;
}
