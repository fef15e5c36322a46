/* Linked objects: lists, trees and graphs, to whose nodes no fixed route leads.
 *
 * All objects that the kernel reaches through references of a linked type are the instances of one
 * LINKED source, so a walk only changes an index. Routes give better code, so a type becomes linked
 * only when an import has failed to do without, and the kernel is then imported again. */
#ifndef CILGPU_CIL_RESOLVE_LINKS_H
#define CILGPU_CIL_RESOLVE_LINKS_H

#include "cil/resolve/resolve.h"

/* The cases that a source below a LINKED one was seen to have. */
typedef struct LinkedCases {
    uint64_t route;
    uint32_t count;
    CilCase cases[CIL_CASE_LIMIT];
} LinkedCases;

/* Outlives each import. */
typedef struct Links {
    Arena arena;
    LIST(CilTypeId) types;
    LIST(LinkedCases) cases;
    bool has_learnt;      /* during this import, which is then of no use */
    bool is_for_speed;    /* a type is linked to spare copies of a recursive method */
    bool keeps_to_routes; /* that has failed */
} Links;

/* The instance of a REFERENCE source, as one of the linked objects if its type is linked. */
IrRef cil_reference_instance(Compiler *compiler, uint32_t reference, IrRef index);

/* The index among the linked objects of what the REFERENCE source has for its parent's instance. */
IrRef cil_link_index(Compiler *compiler, uint32_t reference, IrRef index);

/* The answer to MEMBER_NODE, for that instance of a source. */
IrRef cil_node_index(Compiler *compiler, const Type *type, uint32_t source, IrRef index);

/* Answers a load of a linked type whose holder depends on that very load; or likewise the result
 * of a postponed call. */
bool cil_resolve_link(Resolver *resolver, IrRef ref);

/* These make a type linked, if one would help: after loads were left unresolved, where routes
 * like the source's grow without end, and before a recursive method is copied for the source. */
void cil_learn_link_from_loads(Compiler *compiler);
bool cil_learn_link_from_route(Compiler *compiler, uint32_t source);
void cil_learn_link_from_recursion(Compiler *compiler, const Method *method, uint32_t source);

/* Each link that the kernel follows may lead to objects of further classes. The first goes before
 * a source is observed, and the second after. The third observes all again, at the end. */
void cil_recall_cases(Compiler *compiler, uint32_t source);
void cil_remember_cases(Compiler *compiler);
bool cil_confirm_cases(Compiler *compiler);

/* After a failure, forgets links that were only for speed. Says whether there were any. */
bool cil_give_up_links(Links *links);

#endif
