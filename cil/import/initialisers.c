#include "cil/import/initialisers.h"

#include "cil/import/throws/faults.h"
#include "cil/metadata/names.h"

#include <string.h>

typedef struct Initialiser {
    CilTrigger trigger;
    bool has_started;
    bool is_listed;
} Initialiser;

/* A closure's static constructor has no visible effect, so it runs when its fields are captured. */
static Initialiser *initialiser_of(Compiler *compiler, Type *type)
{
    const CilObserver *observer = compiler->request->observer;
    if (type->initialiser)
        return type->initialiser;
    Initialiser *initialiser = type->initialiser = ARENA_NEW(&compiler->arena, Initialiser, 1);
    if (observer && observer->find_trigger && !cil_is_closure(type))
        initialiser->trigger =
            observer->find_trigger(observer->state, type->id, &initialiser->has_started);
    return initialiser;
}

static void list_once(Compiler *compiler, const Type *type)
{
    if (!type->initialiser->is_listed)
        LIST_PUSH(&compiler->module->arena, compiler->plan->initialisers,
                  (CilInitialiser){type->id, type->initialiser->has_started});
    type->initialiser->is_listed = true;
}

static void initialise(Compiler *compiler, Type *type, CilTrigger use, const char *member)
{
    const Initialiser *initialiser = initialiser_of(compiler, type);
    if (initialiser->trigger < use)
        return;
    if (!initialiser->has_started)
        cil_raise(compiler,
                  (IrFault){.exception = "System.TypeInitializationException",
                            .message = arena_format(&compiler->module->arena,
                                                    compiler->request->is_strict
                                                        ? "%s.%s waits for its static constructor."
                                                        : "%s.%s",
                                                    cil_type_name(compiler, type), member),
                            .origin = type->id,
                            .is_retried = true});
    list_once(compiler, type);
}

void cil_initialise_for_field(Compiler *compiler, const Field *field)
{
    initialise(compiler, field->owner, CIL_TRIGGER_FIELD, cil_field_name(compiler, field));
}

void cil_initialise_for_call(Compiler *compiler, const Method *method)
{
    /* An object of a class has been through its constructor. An interface has none. */
    bool has_been_constructed = !method->info.is_static && cil_is_reference(method->owner) &&
                                method->owner->info.base && strcmp(method->info.name, ".ctor") != 0;
    if (!has_been_constructed)
        initialise(compiler, method->owner, CIL_TRIGGER_CALL, method->info.name);
}

void cil_list_initialisers(Compiler *compiler)
{
    const IrModule *module = compiler->module;
    for (uint32_t k = 0; k < module->functions.count; k++) {
        const IrFunction *function = module->functions.items[k];
        for (IrRef ref = 1; ref < function->values.count; ref++) {
            const IrValue *value = ir_value(function, ref);
            if (!value->block || (value->op != IR_CHECK && value->op != IR_FAULT))
                continue;
            const IrFault *fault = &module->faults.items[value->immediate];
            if (fault->is_retried && !cil_is_lazy_getter(compiler->plan, fault->origin))
                list_once(compiler, cil_type(compiler, (CilTypeId)fault->origin));
        }
    }
}
