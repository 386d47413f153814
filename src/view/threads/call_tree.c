// All threads' stacks, merged.
#include "view/code/frame_text.h"
#include "view/listings.h"

static void put_node(struct screen *screen, const struct call_node *node, size_t count_width)
{
    enum { DEEPEST_INDENT = 24 };
    put_styled(screen, node->faulted_threads ? STYLE_ALARM : STYLE_PLAIN, "%*s", (int)count_width,
               count_phrase(node->threads).text);
    screen_pad(screen, count_width + 2 + 2 * MIN(node->depth, (size_t)DEEPEST_INDENT));
    if (node->depth > DEEPEST_INDENT)
        put_styled(screen, STYLE_FAINT, "[%zu] ", node->depth);
    put_styled(screen, STYLE_FUNCTION, "%s", brief_name(node->frame.site->names));
    put_styled(screen, STYLE_FILE, "  %s", position_phrase(&node->frame).text);
    put(screen, "%s", node->frame.site->inlined ? " (inlined)" : "");
    if (node->children.count == 0)
        put_styled(screen, STYLE_FAINT, "  from %s", thread_phrase(node->first).text);
    uint64_t faulted = node->faulted_threads;
    for (size_t i = 0; i < node->children.count; i++)
        faulted -= node->children.items[i]->faulted_threads;
    if (faulted)
        put_styled(screen, STYLE_ALARM, "  %s at fault", count_phrase(faulted).text);
    screen_break(screen);
}

void call_tree_text(struct output *output, const struct call_tree *tree)
{
    size_t count_width = tree->nodes.count ? strlen(count_phrase(tree->nodes.items[0]->threads).text) : 0;
    if (tree->nodes.count == 0 && core_has_all_threads(output->program->core)) {
        put(&output->screen, "No thread is live.");
        screen_break(&output->screen);
    }
    for (size_t i = 0; i < tree->nodes.count; i++)

        put_node(&output->screen, tree->nodes.items[i], count_width);
}
