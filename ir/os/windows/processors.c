#include "ir/os/processors.h"

#include "ir/os/threads.h"
#include "ir/os/windows/win32.h"
#include "ir/support/sizes.h"

#include <stdio.h>

static uint32_t processors;

/* A container's limit is a share of the whole machine, in hundredths of a percent. */
static uint64_t job_quota(uint64_t machine)
{
    enum { CAPPED = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP };
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate = {0};
    QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &rate, sizeof rate, NULL);
    return (rate.ControlFlags & CAPPED) == CAPPED ? size_divide_up(machine * rate.CpuRate, 10000)
                                                  : machine;
}

/* The mask covers one group of at most 64, which is all that Windows 10 gives a process. */
static void count_processors(void)
{
    uint64_t machine = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    uint64_t count = allowed ? (uint64_t)__builtin_popcountll(allowed) : machine;
    processors = (uint32_t)size_max(size_min(count, job_quota(machine)), 1);
}

uint32_t processors_count(void)
{
    static OsOnce once = OS_ONCE;
    os_once(&once, count_processors);
    return processors;
}

void processors_name(char *name, size_t size_bytes)
{
    DWORD room_bytes = (DWORD)size_bytes;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &room_bytes))
        (void)snprintf(name, size_bytes, "CPU");
    for (size_t length = strlen(name); length && name[length - 1] == ' ';)
        name[--length] = '\0';
}
