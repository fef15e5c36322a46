#include "tests/unit/ir/expect.h"

#include <string.h>

Test(diag, a_message_has_the_remedy_and_the_call_chain)
{
    Site caller = {.method = "Program.Main", .il_offset = 7, .line = 3, .file = "Program.cs"};
    Site site = {.method = "Physics.Weigh", .il_offset = 0x1a, .inlined_at = &caller};
    Diag diag;
    cr_expect_not(diag_fail(&diag, DIAG_RECURSION, &site, "%s calls itself", "Weigh"));
    cr_expect_str_eq(diag.message, "Weigh calls itself; rewrite it as a loop\n"
                                   "  at Physics.Weigh IL_001a\n"
                                   "  from Program.Main IL_0007 (Program.cs:3)");
    cr_expect_str_eq(diag.exception, DIAG_NOT_SUPPORTED);
    cr_expect_str_eq(diag.file, "Program.cs");
    cr_expect_eq(diag.line, 3);
    cr_expect(diag_is_refusal(diag.code));
    cr_expect_not(diag_is_refusal(DIAG_UNKNOWN_TARGET));
}

Test(diag, long_text_is_cut_between_characters)
{
    Diag diag;
    diag_fail(&diag, DIAG_LIMIT, NULL, "%*s\xe2\x82\xac", DIAG_MESSAGE_BYTES - 3, "");
    cr_expect_eq(strlen(diag.message), DIAG_MESSAGE_BYTES - 3);
}

Test(diag, a_fault_gives_its_exception_and_details)
{
    Diag diag;
    IrModule *module = parse_body("return\n");
    module->faults.items[1].collection = "data";
    ir_report_fault(module, &(IrFaultRecord){.fault = 2, .iteration = 5, .index = -1, .length = 3},
                    &diag);
    cr_expect_eq(diag.code, DIAG_FAULT);
    cr_expect_str_eq(diag.exception, "Second");
    cr_expect_str_eq(diag.message, "second (iteration 5, collection data, index -1, length 3)");
    ir_report_fault(module, &(IrFaultRecord){.fault = 3}, &diag);
    cr_expect_eq(diag.code, DIAG_DEVICE);
    ir_module_destroy(module);
}
