/* Loading PTX, and finding its kernels. */
#include "tests/ptxsim/driver/driver.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void dump(const char *ptx, uint64_t number)
{
    const char *folder = getenv("PTXSIM_DUMP");
    if (!folder || !*folder)
        return;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%lu.ptx", folder, number);
    FILE *file = fopen(path, "we");
    if (!file || (fputs(ptx, file) < 0) + (fclose(file) != 0))
        complain("cannot write %s", path);
}

static Result load(Context *context, Module **loaded, const char *ptx, char *log, size_t log_bytes)
{
    uint64_t number = ++ptxsim.modules;
    dump(ptx, number);
    if (!log || !log_bytes) {
        note_warning("a module is loaded without a log for its errors");
        log_bytes = 0;
    }
    if (ptxsim.rejects_modules) {
        (void)snprintf(log, log_bytes, "%s", SIMULATOR_REJECTION);
        return ERROR_INVALID_PTX;
    }
    Diag diag;
    Module *module = module_parse(ptx, &diag);
    if (!module) {
        (void)snprintf(log, log_bytes, "ptxsim: %s", diag.message);
        return refuse(ERROR_INVALID_PTX, "module %lu, %s", number, diag.message);
    }
    choose_handlers(module);
    trace("load module %lu: %u instructions, %u local bytes", number, module->code.count,
          module->frame_bytes);
    module->number = number;
    module->next = context->modules;
    context->modules = *loaded = module;
    ptxsim.target = module->target;
    ptxsim.live_objects++;
    return SUCCESS;
}

Result cuModuleLoadData(Module **module, const char *ptx)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    return load(call.context, module, ptx, NULL, 0);
}

Result cuModuleLoadDataEx(Module **module, const char *ptx, unsigned option_count,
                          const unsigned *options, void **values)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    char *log = NULL;
    size_t log_bytes = 0;
    for (unsigned index = 0; index < option_count; index++) {
        if (options[index] == OPTION_ERROR_LOG)
            log = values[index];
        else if (options[index] == OPTION_ERROR_LOG_BYTES)
            log_bytes = (uint32_t)(uintptr_t)values[index];
        else
            note_warning("a module is loaded with an option that is not simulated");
    }
    return load(call.context, module, ptx, log, log_bytes);
}

/* It complains and returns NULL if there is no such module. */
static Module **find_link(Context *context, const Module *module)
{
    for (Module **link = &context->modules; *link; link = &(*link)->next)
        if (*link == module)
            return link;
    refuse(ERROR_INVALID_HANDLE, "no such module in this context");
    return NULL;
}

Result cuModuleUnload(Module *module)
{
    BEGIN_CALL(NEEDS_CONTEXT | ENDS_SOMETHING);
    Module **link = find_link(call.context, module);
    if (!link)
        return ERROR_INVALID_HANDLE;
    trace("unload module %lu", module->number);
    wait_to_free(call.context, module, "a module is unloaded under a queued launch");
    *link = module->next;
    module_destroy(module);
    ptxsim.live_objects--;
    return call.result ? call.result : call.context->error;
}

Result cuModuleGetFunction(Function **function, Module *module, const char *name)
{
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!find_link(call.context, module))
        return ERROR_INVALID_HANDLE;
    for (uint32_t index = 0; index < module->functions.count; index++) {
        Function *each = module->functions.items[index];
        if (each->is_entry && strcmp(each->name, name) == 0) {
            *function = each;
            return SUCCESS;
        }
    }
    return refuse(ERROR_NOT_FOUND, "the module has no kernel '%s'", name);
}

Result check_function(const Context *context, const Function *function)
{
    for (const Module *module = context->modules; module; module = module->next)
        for (uint32_t index = 0; index < module->functions.count; index++)
            if (module->functions.items[index] == function)
                return SUCCESS;
    return refuse(ERROR_INVALID_HANDLE, "no such function in this context");
}
