#include "eval/names.h"

const struct names *names_for(struct name_table *table, const char *symbol)
{
    struct names *names = map_get(&table->by_symbol, symbol, strlen(symbol));
    if (!names && (names = map_put_new(&table->by_symbol, symbol, strlen(symbol), sizeof *names)))
        *names = written_names(&table->arena, symbol);
    return names;
}

const struct names *callee_names_for(struct name_table *table, const struct compiler_entry *compiler,
                                     const char *symbol)
{
    const struct names *plain = names_for(table, symbol);
    if (!plain || plain->label || !compiler->rename_callee)
        return plain;
    const uintptr_t key[] = {(uintptr_t)compiler, (uintptr_t)plain};
    struct names *names = map_get(&table->by_names, key, sizeof key);
    if (!names && (names = map_put_new(&table->by_names, key, sizeof key, sizeof *names))) {
        *names = *plain;
        compiler->rename_callee(&table->arena, names);
    }
    return names;
}

void name_table_free(struct name_table *table)
{
    map_free(&table->by_symbol, NULL);
    map_free(&table->by_names, NULL);
    arena_free(&table->arena);
}
