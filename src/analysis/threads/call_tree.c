#include "analysis/threads/call_tree.h"

static struct call_node *child_for(struct call_tree *tree, struct call_node *parent,
                                   const struct place *place, const struct site *site)
{
    uint64_t key[] = {(uintptr_t)parent, (uintptr_t)site->names, site_position(place, site)};
    struct call_node *node = map_get(&tree->by_key, key, sizeof key);
    if (node)
        return node;
    node = map_put_new(&tree->by_key, key, sizeof key, sizeof *node);
    struct call_node **slot = node ? ARRAY_PUSH(&parent->children) : NULL;
    if (!slot)
        return NULL;
    bool is_top = parent == &tree->root;
    *node = (struct call_node){
        .frame = {place, site}, .depth = is_top ? 0 : parent->depth + 1, .parent = is_top ? NULL : parent};
    return *slot = node;
}

static bool add_stack(struct program *program, struct call_tree *tree, const struct stack *stack,
                      uint64_t faulted)
{
    struct call_node *node = &tree->root;
    for (size_t i = stack->depth; i-- > 0;) {
        const struct place *place = program_place(program, grid_vantage(stack->grid), stack->pcs[i], i > 0);
        for (size_t j = place->site_count; j-- > 0;) {
            if (!(node = child_for(tree, node, place, &place->sites[j])))
                return false;
            node->threads += stack->threads;
            node->faulted_threads += faulted;
            keep_first(&node->first, &stack->first);
        }
    }
    node->own_threads += stack->threads;
    return true;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct call_node *a = *(struct call_node *const *)left, *b = *(struct call_node *const *)right;
    return a->threads != b->threads ? COMPARE(b->threads, a->threads) : compare_threads(&a->first, &b->first);
}

// Without recursion, since a stack can be very deep.
static bool list_nodes(struct call_tree *tree)
{
    ARRAY(struct call_node *) pending = {0};
    bool ok = true;
    for (struct call_node *node = &tree->root; ok && node;) {
        ARRAY_SORT(&node->children, compare_nodes);
        for (size_t i = node->children.count; ok && i-- > 0;)
            if ((ok = ARRAY_PUSH(&pending) != NULL))
                pending.items[pending.count - 1] = node->children.items[i];
        node = pending.count ? pending.items[--pending.count] : NULL;
        if (ok && node && (ok = ARRAY_PUSH(&tree->nodes) != NULL)) {
            node->number = tree->nodes.count - 1;
            tree->nodes.items[node->number] = node;
        }
    }
    free(pending.items);
    return ok;
}

failure *call_tree_build(struct program *program, const struct census *census, const struct faults *faults,
                         struct call_tree *tree)
{
    uint64_t *faulted = heap_alloc(census->stacks.count + 1, sizeof *faulted);
    bool ok = faulted != NULL;
    for (size_t i = 0; ok && i < census->cohorts.count; i++)
        if (faults->cohort_faulted[i])
            faulted[census->cohorts.items[i].stack->number] += cohort_size(&census->cohorts.items[i]);
    for (size_t i = 0; ok && i < census->stacks.count; i++)
        ok = add_stack(program, tree, census->stacks.items[i], faulted[i]);
    free(faulted);
    return ok && list_nodes(tree) ? NULL : fail_memory();
}

static void free_children(void *node)
{
    free(((struct call_node *)node)->children.items);
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes.items);
    free_children(&tree->root);
    map_free(&tree->by_key, free_children);
}
