#include "words/advice.h"

static void add_dump_setting(struct text *text, const struct advice *advice, const char *gain,
                             const char *flags)
{
    if (advice->is_under_run)
        text_printf(text, "for %s, give --full to cudbg-core run", gain);
    else
        text_printf(text, "for %s, take %s out of CUDA_COREDUMP_GENERATION_FLAGS", gain, flags);
}

void add_advice(struct text *text, const struct advice *advice)
{
    switch (advice->kind) {
    case ADVICE_STOP_AT_ACCESS:
        text_add(text, "to stop at the access itself, run under compute-sanitizer --generate-coredump yes");
        break;
    case ADVICE_ALLOCATION_BOUNDS:
        text_add(text, "for allocation bounds, use cudbg-core run, or take skip_global_memory out of "
                       "CUDA_COREDUMP_GENERATION_FLAGS");
        break;
    case ADVICE_LATER_CORE:
        text_add(text, "one core cannot tell stuck from slow; give it and a later one to cudbg-core diff");
        break;
    case ADVICE_DUMP_MBARRIERS:
        text_add(text, "for the arrivals that an mbarrier lacks, use cudbg-core run --medium");
        break;
    case ADVICE_LINES:
        text_printf(text, "for source lines, rebuild with %s and give that cubin to --symbols",
                    advice->setting);
        break;
    case ADVICE_VARIABLES:
        text_printf(text, "build with %s to see variables", advice->setting);
        break;
    case ADVICE_KEEP_SOURCE:
        text_printf(text, "to keep the generated source, run with %s; --source-dir takes the kernel cache",
                    advice->setting);
        break;
    case ADVICE_CORE_BEFORE_SHRINK:
        text_add(text, "for all variables, ask for the core that this one was shrunk from");
        break;
    case ADVICE_DUMP_VARIABLES:
        add_dump_setting(text, advice, "all variables", "skip_local_memory and skip_shared_memory");
        break;
    case ADVICE_DUMP_ARGUMENTS:
        add_dump_setting(text, advice, "kernel arguments", "skip_constbank_memory and skip_global_memory");
        break;
    }
}
