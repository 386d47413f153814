// All threads' stacks, merged.
#include "view/code/frame_text.h"
#include "view/listings.h"
#include "json/records.h"

static json *node_record(const struct call_node *node)
{
    json *record = json_record();
    json_set(record, "parent", node->parent ? json_count(node->parent->number) : NULL);
    json_set(record, "depth", json_count(node->depth));
    json_set(record, "threads", json_count(node->threads));
    json_set(record, "own_threads", json_count(node->own_threads));
    json_set(record, "faulted_threads", json_count(node->faulted_threads));
    json_set(record, "first", thread_record(node->first));
    json_set(record, "frame", frame_record(&node->frame));
    return record;
}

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

void show_call_tree(struct output *output, const struct call_tree *tree)
{
    size_t count_width = tree->nodes.count ? strlen(count_phrase(tree->nodes.items[0]->threads).text) : 0;
    if (output->is_json) {
        document_begin_list(&output->document, "nodes");
    } else if (tree->nodes.count == 0 && core_has_all_threads(output->program->core)) {
        put(&output->screen, "No thread is live.");
        screen_break(&output->screen);
    }
    for (size_t i = 0; i < tree->nodes.count; i++)
        if (output->is_json)
            document_add_item(&output->document, node_record(tree->nodes.items[i]));
        else
            put_node(&output->screen, tree->nodes.items[i], count_width);
}
