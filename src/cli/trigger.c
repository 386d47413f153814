#include "launch/trigger.h"

#include "base/clock.h"
#include "cli/command.h"
#include "launch/settings.h"
#include "triage/pair.h"
#include "words/comparison.h"

#include <unistd.h>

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

// What a process's two cores show. The summary is NULL where there is no pair.
struct progress {
    enum outcome outcome;
    const char *summary;
};

static void put_line(struct output *output, pid_t pid, const char *text)
{
    if (!text)
        return;
    put(&output->screen, "%d: %s", pid, text);
    screen_break(&output->screen);
}

static void dumps_text(struct output *output, const target_list *targets, const struct progress *progress)
{
    for (size_t i = 0; i < targets->count; i++) {
        const struct target *target = &targets->items[i];
        put_line(output, target->pid, target->earlier);
        put_line(output, target->pid,
                 target->core || target->problem ? target->core
                                                 : "sent to the command in CUDA_COREDUMP_FILE");
        put_line(output, target->pid, progress[i].summary);
    }
}

static void dumps_json(struct document *document, const target_list *targets, const struct progress *progress)
{
    document_begin_list(document, "dumps");
    for (size_t i = 0; i < targets->count; i++) {
        const struct target *target = &targets->items[i];
        json *record = json_record();
        json_set(record, "pid", json_count((uint64_t)target->pid));
        json_set(record, "path", json_text(target->core));
        json_set(record, "problem", json_text(target->problem));
        json_set(record, "earlier_path", json_text(target->earlier));
        json_set(record, "outcome",
                 progress[i].summary ? json_text(outcome_name(progress[i].outcome)) : NULL);
        json_set(record, "summary", json_text(progress[i].summary));
        document_add_item(document, record);
    }
}

static failure *refuse_to_end(const target_list *targets, const char *remedy)
{
    for (size_t i = 0; i < targets->count; i++)
        if (!targets->items[i].can_go_on)
            return fail(CUDBGCORE_INVALID,
                        "nothing was dumped: the driver would abort process %d after its dump. %s",
                        targets->items[i].pid, remedy);
    return NULL;
}

static failure *dump_all(struct request *request, target_list *targets, bool ends_job)
{
    failure *error = trigger_make_room(targets, &request->session.program.notices);
    if (error)
        return error;
    trigger_dumps(targets, ends_job ? DUMP_AS_DRIVER : DUMP_AND_GO_ON,
                  request->options.timeout != 0 ? request->options.timeout : DUMP_PATIENCE);
    for (const struct target *target = targets->items; target < targets->items + targets->count; target++)
        if (target->problem)
            damage_note(&request->session.damage, "process %d: %s", target->pid, target->problem);
    return NULL;
}

static failure *dump_twice(struct request *request, target_list *targets)
{
    enum { NAP_MICROSECONDS = 50000 };
    failure *error = refuse_to_end(targets, "For two cores, start it with skip_abort in " FLAGS_VARIABLE);
    if (error || (error = dump_all(request, targets, false)))
        return error;
    for (double start = seconds_now(); seconds_now() - start < request->options.again;)
        usleep(NAP_MICROSECONDS);
    trigger_turn_over(targets);
    return dump_all(request, targets, request->options.end_job);
}

static struct progress progress_of(struct request *request, const struct target *target)
{
    struct progress progress = {0};
    struct pair *pair = NULL;
    if (target->earlier && target->core &&
        !damage_absorb(&request->session.damage,
                       pair_open((const char *[]){target->earlier, target->core}, &(struct session_plan){0},
                                 &request->session, &pair))) {
        struct text summary = {0};
        add_outcome(&summary, &pair->comparison);
        progress = (struct progress){pair->comparison.outcome, text_finish(&summary, &request->scratch)};
    }
    pair_close(pair);
    return progress;
}

static failure *answer(struct request *request, const target_list *targets)
{
    struct progress *progress = ARENA_NEW(&request->scratch, struct progress, targets->count);
    if (!progress)
        return fail_memory();
    request->status = EXIT_NO_ANSWER;
    for (size_t i = 0; i < targets->count; i++) {
        const struct target *target = &targets->items[i];
        progress[i] = progress_of(request, target);
        if (target->core || target->earlier || !target->problem)
            request->status = 0;
    }
    ANSWER(request, dumps, targets, progress);
    return NULL;
}

static failure *run(struct request *request)
{
    const struct options *options = &request->options;
    pid_list pids = {0};
    target_list targets = {0};
    for (size_t i = 0; i < options->operand_count; i++)
        if (!pid_is_listed(&pids, pid_in(options->operands[i])))
            ARRAY_ADD(&pids, pid_in(options->operands[i]));
    failure *error = trigger_find(&pids, &targets);
    if (!error && !options->end_job && options->again == 0)
        error = refuse_to_end(&targets, "Give --end-job to dump the job and end it");
    if (!error)
        error = options->again != 0 ? dump_twice(request, &targets)
                                    : dump_all(request, &targets, options->end_job);
    if (!error)
        error = answer(request, &targets);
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
               "nothing is dumped without --end-job.\n\n"
               "With --again, dump twice, and tell stuck from slow as diff does.",
    .options = {TAKES(END_JOB), TAKES(AGAIN), TAKES(PATIENCE)},
    .input = READS_NOTHING,
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .check = check,
    .run = run,
};
