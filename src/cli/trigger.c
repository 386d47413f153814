#include "launch/trigger.h"

#include "cli/command.h"

static pid_t pid_in(const char *word)
{
    struct optional number;
    return parse_number(word, &number) && number.value <= INT32_MAX ? (pid_t)number.value : 0;
}

static failure *check(struct request *request)
{
    for (size_t i = 0; i < request->options.operand_count; i++)
        if (!pid_in(request->options.operands[i]))
            return fail(CUDBGCORE_INVALID, "'%s' is not a process id", request->options.operands[i]);
    return NULL;
}

static void dumps_text(struct output *output, const target_list *targets)
{
    for (const struct target *target = targets->items; target < targets->items + targets->count; target++)
        if (target->core || !target->problem) {
            put(&output->screen, "%d: %s", target->pid,
                target->core ? target->core : "sent to the command in CUDA_COREDUMP_FILE");
            screen_break(&output->screen);
        }
}

static void dumps_json(struct document *document, const target_list *targets)
{
    document_begin_list(document, "dumps");
    for (const struct target *target = targets->items; target < targets->items + targets->count; target++) {
        json *record = json_record();
        json_set(record, "pid", json_count((uint64_t)target->pid));
        json_set(record, "path", json_text(target->core));
        json_set(record, "problem", json_text(target->problem));
        document_add_item(document, record);
    }
}

static failure *refuse_to_end(const target_list *targets)
{
    for (size_t i = 0; i < targets->count; i++)
        if (!targets->items[i].can_go_on)
            return fail(
                CUDBGCORE_INVALID,
                "nothing was dumped: the driver would abort process %d after its dump. Give --end-job "
                "to dump the job and end it",
                targets->items[i].pid);
    return NULL;
}

static failure *run(struct request *request)
{
    pid_list pids = {0};
    target_list targets = {0};
    for (size_t i = 0; i < request->options.operand_count; i++)
        if (!pid_is_listed(&pids, pid_in(request->options.operands[i])))
            ARRAY_ADD(&pids, pid_in(request->options.operands[i]));
    failure *error = trigger_find(&pids, &targets);
    if (!error && !request->options.end_job)
        error = refuse_to_end(&targets);
    if (!error)
        error = trigger_make_room(&targets, &request->session.program.notices);
    if (!error) {
        trigger_dumps(&targets, request->options.end_job ? DUMP_AS_DRIVER : DUMP_AND_GO_ON,
                      request->options.timeout != 0 ? request->options.timeout : DUMP_PATIENCE);
        ANSWER(request, dumps, &targets);
        size_t answered = 0;
        for (const struct target *target = targets.items; target < targets.items + targets.count; target++) {

            answered += target->core || !target->problem;
            if (target->problem)
                damage_note(&request->session.damage, "process %d: %s", target->pid, target->problem);
        }
        request->status = answered ? 0 : EXIT_NO_ANSWER;
    }
    trigger_free(&targets);
    free(pids.items);
    return error;
}

const struct command trigger_command = {
    .name = "trigger",
    .operands = "PID...",
    .summary = "dump the CUDA processes of a job that hangs",
    .details = "Have the driver dump each CUDA process among these and their descendants, and wait for the\n"
               "files. They must have been started by run, or with its settings. The driver aborts a\n"
               "process after its dump, unless it has the flag skip_abort or our collector. Where it would,\n"
               "nothing is dumped without --end-job.",
    .options = {TAKES(END_JOB), TAKES(PATIENCE)},
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .check = check,
    .run = run,
};
