#include "view/coverage.h"

#include "analysis/contents.h"

static uint64_t count_threads(const struct core *core)
{
    uint64_t threads = 0;
    for (size_t i = 0; i < core->grids.count; i++)
        threads += core->grids.items[i]->live_threads;
    return threads;
}

void add_missing_threads(struct text *text, const struct core *core)
{
    uint64_t kept = count_threads(core), original = core->coverage.original_threads;
    if (original > kept)
        text_printf(text, "This %s core has only %s of %s. The others are not counted.", origin_name(core),
                    count_phrase(kept).text, counted(original, "thread").text);
    else
        text_add(text, "Threads may be missing from this core. Those are not counted.");
}

static void put_caution(struct screen *screen, struct text *text)
{
    if (text->length) {
        put_styled(screen, STYLE_STRONG, "%s", text_string(text));
        screen_break(screen);
    }
    text_free(text);
}

void coverage_text(struct output *output)
{
    const struct core *core = output->program->core;
    struct text threads = {0}, grids = {0};
    if (!core_has_all_threads(core))
        add_missing_threads(&threads, core);
    put_caution(&output->screen, &threads);
    for (size_t i = 0; i < core->coverage.gaps.count && !grids.length; i++)
        if (same_text(core->coverage.gaps.items[i].what, GAP_GRIDS))
            text_printf(&grids, "This core lacks %s that the original had.",
                        counted(core->coverage.gaps.items[i].count, "grid").text);
    put_caution(&output->screen, &grids);
}

void image_coverage_text(struct output *output)
{
    const struct core *core = output->program->core;
    struct text text = {0};
    if (!core_has_all_images(core))
        text_add(
            &text,
            "This shrunk core has only the images, and the code of the functions, that its threads use.");
    put_caution(&output->screen, &text);
}
