/* Grouped kernels as CUDA gets them, on the simulator. */
#include "ir/group/group.h"
#include "tests/unit/codegen/simulated.h"

#include <stdlib.h>

enum { SIZE = 40, ITEMS = 3 * SIZE, WARP = 32 };

/* The body starts with the item's number in %x, and a shared array of an i32 for each in %cells. */
static IrFaultRecord run_groups(const char *body, int32_t *data, int32_t bad)
{
    IrModule *module = parse_kernel(
        "module \"groups\" i32\nparameter $data buffer\nparameter $bad scalar i32\n"
        "fault !bad \"A\" \"a\"\nfunction @0 {\nentry:\n"
        "launch[0] 3:i32, 1:i32, 1:i32, %d:i32, 1:i32, 1:i32\n%%x:i32 = group[0]\n"
        "%%cells:ptr = shared_array[1] %d:i32, 4:i32\n%%own:ptr = element[4] $data, iteration\n"
        "%s\nreturn\n}\n",
        SIZE, SIZE, body);
    Diag diag;
    IrModule *specialised = ir_group_specialise(module, NULL, &ir_cuda_group_limits, "CUDA", &diag);
    cr_assert(specialised && ir_group_lower(specialised, IR_THREADS_MAY_LEAVE, &diag), "%s",
              diag.message);
    free(emit_text(codegen_ptx, specialised,
                   (CodegenOptions){.sm = 60})); /* the oldest card has it all */
    Simulated kernel = simulated_load(specialised, 90, false);
    for (int32_t item = 0; item < ITEMS; item++)
        data[item] = item;
    IrFaultRecord record =
        simulated_run(&kernel, SIZE, ITEMS - SIZE, (uint64_t[]){(uintptr_t)data, bad},
                      (Reachable[]){{data, ITEMS * sizeof *data}, {0}});
    simulated_unload(&kernel);
    ir_module_destroy(specialised);
    ir_module_destroy(module);
    return record;
}

Test(ptx_groups, shared_memory_starts_as_zeros_in_each_group)
{
    int32_t data[ITEMS];
    run_groups("%last:ptr = offset[156] %cells\n%old:i32 = atomic[add] %last, iteration\n"
               "barrier[0]\n%sum:i32 = load[4] %last\nstore[4] %own, %sum",
               data, 0);
    for (int32_t item = SIZE; item < ITEMS; item++)
        cr_assert_eq(data[item], (item / SIZE * SIZE * SIZE) + (SIZE * (SIZE - 1) / 2));
}

Test(ptx_groups, a_barrier_shows_what_others_wrote_to_an_array)
{
    int32_t data[ITEMS];
    run_groups("%first:i32 = sub iteration, %x\n%head:ptr = element[4] $data, %first\n"
               "%before:i32 = load[4] %head\nbarrier[0]\n%leads:bool = eq %x, 0:i32\n"
               "branch %leads, write, wait\nwrite:\nstore[4] %own, 1000:i32\njump wait\n"
               "wait:\nbarrier[0]\n%after:i32 = load[4] %head\nbarrier[0]\n"
               "%change:i32 = sub %after, %before\nstore[4] %own, %change",
               data, 0);
    for (int32_t item = SIZE; item < ITEMS; item++)
        cr_assert_eq(data[item], 1000 - (item / SIZE * SIZE));
}

Test(ptx_groups, shuffles_and_ballots_stay_within_a_warp)
{
    int32_t data[ITEMS];
    run_groups("%lane:i32 = and %x, 31:i32\n%pair:i32 = xor %lane, 1:i32\n"
               "%got:i32 = shuffle iteration, %pair\n%vote:bool = ult %x, 3:i32\n"
               "%votes:i32 = ballot %vote\n%high:i32 = shl %votes, 16:i32\n"
               "%both:i32 = or %high, %got\nstore[4] %own, %both",
               data, 0);
    for (int32_t item = SIZE; item < ITEMS; item++)
        cr_assert_eq(data[item], (item ^ 1) | (item % SIZE < WARP ? 7 << 16 : 0));
}

#define FAULT_IN_ONE "%ok:bool = ne iteration, $bad\ncheck[!bad] %ok, %x, %x\n"

Test(ptx_groups, a_fault_ends_those_that_wait_for_its_item, .timeout = 60)
{
    static const char *const bodies[] = {
        FAULT_IN_ONE "%cell:ptr = element[4] %cells, %x\nstore[4] %cell, 1:i32\njump wait\n"
                     "wait:\nbarrier[0]\n%flag:i32 = load[4] %cells\n%set:bool = eq %flag, 1:i32\n"
                     "branch %set, done, wait\ndone:",
        FAULT_IN_ONE "jump wait\nwait:\n%got:i32 = shuffle 1:i32, 0:i32\n"
                     "%set:bool = eq %got, 1:i32\nbranch %set, done, wait\ndone:"};
    int32_t data[ITEMS];
    for (size_t index = 0; index < COUNT_OF(bodies); index++) {
        cr_assert_eq(run_groups(bodies[index], data, -1).fault, 0);
        IrFaultRecord record = run_groups(bodies[index], data, SIZE);
        cr_assert(record.fault == 1 && record.iteration == SIZE);
    }
}
