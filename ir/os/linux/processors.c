#include "ir/os/processors.h"

#include "ir/support/sizes.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The number in a column of a one-line file; 0 for "max", a negative number or no file. */
static uint64_t read_column(const char *folder, const char *name, int column)
{
    char text[PATH_MAX + NAME_MAX];
    (void)snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *word = fgets(text, sizeof text, file);
    (void)fclose(file);
    if (word && column)
        word = strchr(word, ' ');
    long long number = word ? strtoll(word, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t group_quota(const char *folder, bool unified)
{
    uint64_t quota = read_column(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = read_column(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return quota && period ? size_divide_up(quota, period) : UINT32_MAX;
}

/* Going up also finds a container's own group, which it sees as the root. */
static uint64_t hierarchy_quota(const char *root, const char *group, bool unified)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, unified ? "" : "/cpu", group) >= PATH_MAX)
        return UINT32_MAX;
    uint64_t quota = group_quota(folder, unified);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        quota = size_min(quota, group_quota(folder, unified));
    }
    return quota;
}

static bool lists_cpu(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

uint32_t processors_quota(const char *membership, const char *root)
{
    uint64_t quota = UINT32_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return UINT32_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line; /* number:controllers:group */
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_cpu(controllers)))
            quota = size_min(quota, hierarchy_quota(root, group, !*controllers));
    }
    (void)fclose(file);
    return (uint32_t)quota;
}

static uint32_t processors;

static void count_processors(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    processors = (uint32_t)size_min(count > 0 ? (uint64_t)count : 1,
                                    processors_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

uint32_t processors_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_processors);
    return processors;
}

void processors_name(char *name, size_t size_bytes)
{
    static const char label[] = "model name\t: ";
    (void)snprintf(name, size_bytes, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[LINE_MAX]; fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) == 0) {
            line[strcspn(line, "\n")] = '\0';
            (void)snprintf(name, size_bytes, "%s", line + strlen(label));
            break;
        }
    }
    (void)fclose(file);
}
