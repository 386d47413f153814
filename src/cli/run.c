#include "cli/command.h"
#include "launch/annotate.h"
#include "launch/job.h"
#include "view/inspect.h"
#include "json/inspect.h"

#include <unistd.h>

#ifdef HAVE_COLLECTOR
#include "collector_process/lifecycle.h"
#endif

enum { SMALLEST_CORE = 256 << 10 };

static bool shows_fault(const struct arrival *arrival)
{
    static struct request request;
    struct diagnosis diagnosis = {0};
    const char *path = arena_printf(&request.scratch, "%s%s", arrival->path, arrival_suffix(arrival));
    return path && !request_open(&request, path, false) && !session_diagnose(&request.session, &diagnosis) &&
           diagnosis.faults.list.count;
}

static void prepare(const struct job_plan *plan, const struct arrival *arrival,
                    const struct participant *process)
{
    const struct options *options = plan->context;
    // Notes cannot be added to a gzip stream, so such a core is packed in our way instead.
    bool is_compressed = *arrival_suffix(arrival);
    struct damage notices = {0};
    failure *error = is_compressed ? expand_arrival(arrival) : NULL;
    if (!error)
        error = annotate(arrival, process, &notices);
    for (size_t i = 0; i < notices.count; i++)
        complain("warning: %s: %s", arrival->name, notices.messages[i]);
    // The verdict says so when the core itself is at fault.
    if (error && error->code != CUDBGCORE_DAMAGED && error->code != CUDBGCORE_NOT_A_CORE)
        complain("warning: the core is kept as the driver wrote it, without our notes: %s", error->message);
    failure_free(error);
    error = (options->pack || is_compressed) && !*arrival_suffix(arrival) ? pack_arrival(arrival) : NULL;
    if (error)
        complain("warning: the core is kept unpacked: %s", error->message);
    failure_free(error);
}

static void announce(const struct job_plan *plan, const struct arrival *arrival)
{
    const struct options *options = plan->context;
    static struct request request;
    // In one write, so that the program's own output does not break into it.
    static char buffer[1 << 16];
    FILE *stream = fdopen(STDERR_FILENO, "w");
    if (!stream)
        return;
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    request.options.json = options->json;
    request_begin(&request, stream);
    struct diagnosis diagnosis = {0};
    failure *error = request_open(&request, arrival->path, false);
    if (!error && !(error = session_diagnose(&request.session, &diagnosis)))
        ANSWER(&request, verdict, &diagnosis, arrival->path);
    request_conclude(&request, error, EXIT_NO_ANSWER);
    fflush(stream);
}

static void settings_text(struct output *output, const struct settings *settings)
{
    for (const struct setting *one = settings->items; one < settings->items + settings->count; one++) {
        struct text value = {0};
        if (one->value)
            text_add_shell_word(&value, one->value);
        fprintf(output->screen.stream, one->value ? "export %s=%s\n" : "unset %s%s\n", one->name,
                text_string(&value));
        text_free(&value);
    }
}

static void settings_json(struct document *document, const struct settings *settings)
{
    json *record = json_record();
    for (const struct setting *one = settings->items; one < settings->items + settings->count; one++)
        json_set(record, one->name, json_text(one->value));
    document_add(document, "environment", record);
}

static failure *arm_collector(const struct options *options, const char *spool, struct collectors *collectors,
                              struct settings *settings)
{
#ifdef HAVE_COLLECTOR
    static struct duty duty;
    enum memory_policy memory = options->light    ? MEMORY_NONE
                                : options->full   ? MEMORY_ALL
                                : options->memory ? options->memory
                                                  : MEMORY_REFERENCED;
    duty = (struct duty){
        .spool = spool,
        .memory = memory,
        .max_size = options->max_size      ? options->max_size
                    : memory == MEMORY_ALL ? UINT64_MAX
                                           : UINT64_C(1) << 30,
        .deadline = options->deadline != 0 ? options->deadline
                    : memory == MEMORY_ALL ? 1800
                                           : 60,
        .with_driver_core = options->collector == COLLECTOR_BOTH,
    };
    collectors->collect_from = collect_from;
    collectors->context = &duty;
    settings_arm_collector(settings, collectors->name);
    failure *error = engine_load(&duty.engine);
    return error ? error : collectors_listen(collectors);
#else
    (void)options, (void)spool, (void)collectors, (void)settings;
    return fail(CUDBGCORE_NOT_FOUND,
                "this build has no api collector: configure did not find cudadebugger.h of CUDA 13");
#endif
}

static failure *add_recorder(const struct options *options, const char *inbox, struct settings *settings)
{
    failure *error = settings_add_recorder(settings, inbox);
    if (!error || error->code == CUDBGCORE_NO_MEMORY)
        return error;
    if (options->collector >= COLLECTOR_API)
        return fail_within(error, "the api collector needs the recorder");
    complain("warning: cores will not say who allocated a buffer or launched a kernel: %s", error->message);
    failure_free(error);
    return NULL;
}

static enum core_weight weight_of(const struct options *options)
{
    bool expects_hang = options->timeout != 0 && !options->light;
    return options->full ? CORE_FULL : options->medium || expects_hang ? CORE_MEDIUM : CORE_LIGHT;
}

static failure *run_job(struct request *request, const char *folder, struct settings *settings)
{
    const struct options *options = &request->options;
    struct spool spool;
    struct collectors collectors = {.listener = -1};
    struct job_plan plan = {(char *const *)options->operands,
                            &spool,
                            settings,
                            &collectors,
                            options->timeout,
                            shows_fault,
                            prepare,
                            announce,
                            options};
    bool lives_on = false;
    failure *error = spool_open(&spool, folder);
    if (!error)
        error = options->collector >= COLLECTOR_API
                    ? arm_collector(options, spool.inbox, &collectors, settings)
                    : settings_arm_driver(settings, spool.inbox, weight_of(options));
    if (!error && !options->no_record)
        error = add_recorder(options, spool.inbox, settings);
    settings_name_job(settings);
    if (!error)
        error = job_run(&plan, &request->status, &lives_on);
    if (lives_on)
        complain("some of the job is still running; any cores that it writes will be under %s", spool.path);
    spool_close(&spool, lives_on);
    collectors_close(&collectors);
    request->is_silent = !error;
    return error;
}

static failure *check(struct request *request)
{
    const struct options *options = &request->options;
    bool collects = options->collector >= COLLECTOR_API;
    if (options->light + options->medium + options->full + (options->memory != MEMORY_DEFAULT) > 1)
        return fail(CUDBGCORE_INVALID, "--light, --medium, --full and --memory exclude each other");
    if (!collects && (options->memory || options->max_size || options->deadline != 0))
        return fail(CUDBGCORE_INVALID, "--memory, --max-size and --deadline need --collector api; the driver "
                                       "knows only --light, --medium and --full");
    if (collects && (options->no_record || options->print_env))
        return fail(
            CUDBGCORE_INVALID,
            "the api collector works through the recorder, so it excludes --no-record and --print-env");
    if (options->max_size && options->max_size < SMALLEST_CORE)
        return fail(CUDBGCORE_INVALID, "--max-size must be at least 256K");
    if (options->print_env && (options->operand_count || options->timeout != 0 || options->pack))
        return fail(CUDBGCORE_INVALID,
                    "--print-env runs nothing, so it takes no program, --timeout or --pack");
    if (!options->print_env && !options->operand_count)
        return fail(CUDBGCORE_INVALID, "run needs a program, as in cudbg-core run -- python train.py");
    return NULL;
}

static failure *run(struct request *request)
{
    const struct options *options = &request->options;
    struct settings settings = {0};
    char *folder = NULL;
    const char *name = options->output ? options->output : ".";
    failure *error = options->print_env ? prepare_private_folder(name, &folder)
                                        : prepare_folder(name, job_folder_mode(), &folder);
    if (!error && !options->print_env)
        error = run_job(request, folder, &settings);
    else if (!error && !(error = settings_arm_driver(&settings, folder, weight_of(options))))
        ANSWER(request, settings, &settings);
    arena_free(&settings.arena);
    free(folder);
    return error;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT]...",
    .summary = "run a program so that a GPU fault or hang leaves a core",
    .details = "Run a program, and all that it starts, with GPU core dumps armed. Each core also says who\n"
               "allocated and freed each buffer and who launched the kernel. Exits as the program does\n"
               "(128 + N for signal N), with 124 on a timeout, and with 125 for a failure of its own.\n\n"
               "With --collector api, we read the GPU ourselves and keep only the memory that explains the\n"
               "fault. That is experimental: its handshake, events and reads have never met a GPU.",
    .options = {TAKES(OUTPUT), TAKES(LIGHT), TAKES(MEDIUM), TAKES(FULL_CORE), TAKES(TIMEOUT),
                TAKES(NO_RECORD), TAKES(PACK), TAKES(PRINT_ENV), TAKES(COLLECTOR), TAKES(MEMORY),
                TAKES(MAX_SIZE), TAKES(DEADLINE)},
    .input = READS_NOTHING,
    .options_come_first = true,
    .failure_status = EXIT_RUN_FAILED,
    .most_operands = SIZE_MAX,
    .check = check,
    .run = run,
};
