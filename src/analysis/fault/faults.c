#include "analysis/fault/faults.h"

#include "analysis/contradictions.h"
#include "core/exception.h"

// Of the warps that share a fault, this many that stopped at different PCs are tried for an address.
enum { MOST_STOPS = 32 };

struct tally {
    struct fault fault; // first, so that a fault leads back to its tally
    const struct warp *latest_warp;
    struct thread_id stops[MOST_STOPS]; // the first thread at each stop PC
    uint64_t stop_pcs[MOST_STOPS];
    size_t stop_count;
};

struct search {
    struct program *program;
    struct faults *faults;
    struct map tallies;
};

static struct tally *tally_for(struct search *search, const struct fault *fault, uint64_t kernel)
{
    const struct place *place = fault->site ? fault->site : fault->error;
    uint64_t key[] = {(uintptr_t)fault->sm->device, fault->kind, fault->code, place ? place->pc : 0, kernel};
    struct tally *tally = map_get(&search->tallies, key, sizeof key);
    if (tally)
        return tally;
    tally = ARENA_NEW(&search->program->arena, struct tally, 1);
    struct fault **slot =
        tally && map_put(&search->tallies, key, sizeof key, tally) ? ARRAY_PUSH(&search->faults->list) : NULL;
    if (!slot)
        return NULL;
    tally->fault = *fault;
    *slot = &tally->fault;
    return tally;
}

// A warp that ran a trap is marked as broken, as at a breakpoint, and stands on it or just after it.
static bool find_trap(struct program *program, const struct stack *stack, const struct place **site)
{
    const struct place *stop = program_place(program, grid_vantage(stack->grid), stack->pcs[0], false);
    struct code code = place_code(stop);
    struct instruction instruction;
    for (uint64_t back = INSTRUCTION_SIZE; back <= INSTRUCTION_SIZE; back -= INSTRUCTION_SIZE)
        if (instruction_at(&code, stop->pc - back, &instruction) && instruction.family == FAMILY_TRAP) {
            *site = program_place(program, grid_vantage(stack->grid), instruction.address, false);
            return true;
        }
    return !instruction_at(&code, stop->pc, &instruction);
}

// Some drivers record a trap as a stack overflow, and unoptimized code ends a real overflow with a trap.
static void tell_trap_from_overflow(struct fault *fault)
{
    struct instruction instruction;
    if (fault->kind == VERDICT_TRAP && fault->site && trap_checks_stack(fault->site)) {
        *fault = (struct fault){VERDICT_FAULT, .true_code = EXCEPTION_STACK_OVERFLOW, fault->site,
                                .sm = fault->sm};
        return;
    }
    fault->true_code = fault->code;
    if (!fault->error || !exception_is(fault->code, EXCEPTION_STACK_OVERFLOW))
        return;
    struct code code = place_code(fault->error);
    if (instruction_at(&code, fault->error->pc, &instruction) && instruction.family == FAMILY_TRAP &&
        !trap_checks_stack(fault->error)) {
        fault->kind = VERDICT_TRAP;
        fault->site = fault->error;
        fault->true_code = 0;
    }
}

// False when the cohort is not at fault.
static bool classify(struct program *program, const struct cohort *cohort, bool warp_has_code,
                     struct fault *fault)
{
    const struct warp *warp = cohort->first.warp;
    const struct sm *sm = warp->block->sm;
    *fault = (struct fault){.code = cohort->exception, .sm = sm};
    if (!cohort->exception) {
        if (warp_has_code || !cohort->active)
            return false;
        if (warp->row.broken && find_trap(program, cohort->stack, &fault->site)) {
            fault->kind = VERDICT_TRAP;
            return true;
        }
        if (!warp->row.error_pc_valid)
            return false;
        fault->code = sm->row.exception;
    }
    fault->error = warp_error_place(program, warp, fault->code);
    if (fault->code == EXCEPTION_ASSERT) {
        fault->kind = VERDICT_ASSERT;
        fault->site = assertion_site(program, cohort->stack);
    }
    return true;
}

static void count_cohort(struct tally *tally, const struct cohort *cohort)
{
    tally->fault.threads += cohort_size(cohort);
    tally->fault.warps += tally->latest_warp != cohort->first.warp;
    tally->latest_warp = cohort->first.warp;
    keep_first(&tally->fault.first, &cohort->first);
    size_t stop = 0;
    while (stop < tally->stop_count && tally->stop_pcs[stop] != cohort->stack->pcs[0])
        stop++;
    if (stop == MOST_STOPS)
        return;
    tally->stop_count = MAX(tally->stop_count, stop + 1);
    tally->stop_pcs[stop] = cohort->stack->pcs[0];
    keep_first(&tally->stops[stop], &cohort->first);
}

static bool warp_has_code(const struct census *census, size_t first)
{
    const struct cohort *cohorts = census->cohorts.items;
    for (size_t i = first; i < census->cohorts.count && cohorts[i].first.warp == cohorts[first].first.warp;
         i++)
        if (cohorts[i].exception)
            return true;
    return false;
}

static bool find_in_warps(struct search *search, const struct census *census)
{
    bool has_code = false;
    for (size_t i = 0; i < census->cohorts.count; i++) {
        const struct cohort *cohort = &census->cohorts.items[i];
        const struct warp *warp = cohort->first.warp;
        if (i == 0 || cohort[-1].first.warp != warp)
            has_code = warp_has_code(census, i);
        struct fault fault;
        if ((!has_code && !warp->row.broken && !warp->row.error_pc_valid) ||
            !classify(search->program, cohort, has_code, &fault))
            continue;
        tell_trap_from_overflow(&fault);
        struct tally *tally = tally_for(search, &fault, warp->block->grid->row.entry);
        if (!tally)
            return false;
        count_cohort(tally, cohort);
        search->faults->cohort_faulted[i] = true;
        search->faults->cohort_faults[i] = &tally->fault;
    }
    return true;
}

static bool is_known(const struct faults *faults, const struct sm *sm)
{
    for (size_t i = 0; i < faults->list.count; i++) {
        const struct fault *fault = faults->list.items[i];
        if (fault->sm->device == sm->device && fault->code == sm->row.exception &&
            (!sm->row.error_pc_valid || fault->kind == VERDICT_ASSERT ||
             (fault->error && fault->error->pc == sm->row.error_pc)))
            return true;
    }
    return false;
}

// An SM remembers its exception after the warp has gone.
static bool find_in_sms(struct search *search)
{
    const struct core *core = search->program->core;
    for (size_t i = 0; i < core->sms.count; i++) {
        const struct sm *sm = &core->sms.items[i];
        if (!sm->row.exception || is_known(search->faults, sm))
            continue;
        struct fault fault = {.kind = sm->row.exception == EXCEPTION_ASSERT ? VERDICT_ASSERT : VERDICT_FAULT,
                              .code = sm->row.exception,
                              .sm = sm};
        if (sm->row.error_pc_valid)
            fault.error =
                program_place(search->program, (struct vantage){sm->device, NULL}, sm->row.error_pc, false);
        tell_trap_from_overflow(&fault);
        if (!tally_for(search, &fault, 0))
            return false;
    }
    return true;
}

static int compare_thread_ids(const void *a, const void *b)
{
    return compare_threads(a, b);
}

// A bad operand of these is also reported as an illegal instruction.
static bool is_copy(const struct place *place)
{
    struct code code = place_code(place);
    struct instruction instruction;
    return instruction_at(&code, place->pc, &instruction) &&
           (instruction.family == FAMILY_BULK_COPY || instruction.family == FAMILY_MBARRIER);
}

static bool is_stale(const struct transfer *transfer)
{
    return transfer->blamed && transfer->blamed->confidence == CONFIDENCE_STALE;
}

// The first thread, unless another lane is to blame or only another warp still has the address.
static void choose_focus(struct program *program, struct tally *tally)
{
    struct fault *fault = &tally->fault;
    if (!fault->first.warp || !thread_read_lane(program->core, fault->first, &fault->focus))
        return;
    if (fault->error && (!fault->code || exception_info(fault->code)->about_address || is_copy(fault->error)))
        fault->transfer = transfer_find(program, &fault->focus, fault->error, fault->code);
    qsort(tally->stops, tally->stop_count, sizeof *tally->stops, compare_thread_ids);
    for (size_t i = 1; is_stale(&fault->transfer) && i < tally->stop_count; i++) {
        struct lane lane;
        if (!thread_read_lane(program->core, tally->stops[i], &lane))
            continue;
        struct transfer other = transfer_find(program, &lane, fault->error, fault->code);
        if (other.blamed && !is_stale(&other))
            fault->transfer = other;
    }
    fault->access = fault->transfer.blamed;
    if (fault->access && fault->access->lane_count)
        fault->focus = fault->access->lanes[fault->access->focus].lane;
    fault->sm = fault->focus.warp->block->sm;
}

static int compare_faults(const void *left, const void *right)
{
    const struct fault *a = *(struct fault *const *)left, *b = *(struct fault *const *)right;
    if ((a->kind == VERDICT_TRAP) != (b->kind == VERDICT_TRAP))
        return a->kind == VERDICT_TRAP ? 1 : -1;
    if (!same_text(a->signature.exact, b->signature.exact))
        return strcmp(a->signature.exact, b->signature.exact);
    if (a->first.warp && b->first.warp)
        return compare_threads(&a->first, &b->first);
    return a->first.warp ? -1 : b->first.warp ? 1 : COMPARE(a->sm, b->sm);
}

failure *faults_find(struct program *program, const struct census *census, struct faults *faults)
{
    struct search search = {.program = program, .faults = faults};
    faults->cohort_faulted = heap_alloc(census->cohorts.count + 1, sizeof *faults->cohort_faulted);
    faults->cohort_faults =
        (const struct fault **)heap_alloc(census->cohorts.count + 1, sizeof(struct fault *));
    bool ok = faults->cohort_faulted && faults->cohort_faults && find_in_warps(&search, census) &&
              find_in_sms(&search);
    map_free(&search.tallies, NULL);
    if (!ok)
        return fail_memory();
    for (size_t i = 0; i < faults->list.count; i++) {
        choose_focus(program, (struct tally *)faults->list.items[i]);
        fault_identify(program, faults->list.items[i]);
    }
    ARRAY_SORT(&faults->list, compare_faults);
    note_contradictions(program, census, faults);
    return NULL;
}

void faults_free(struct faults *faults)
{
    free(faults->list.items);
    free(faults->cohort_faulted);
    free((void *)faults->cohort_faults);
}
