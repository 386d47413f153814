// The signatures that the user has seen before.
#include "triage/triage.h"

#include <ctype.h>

// As it is spelled today, and without spaces, which people add and drop.
static struct text key_of(const char *signature)
{
    struct text key = {0};
    add_normal_signature(&key, signature ? signature : "");
    size_t kept = 0;
    for (size_t i = 0; i < key.length; i++)
        if (!isspace((unsigned char)key.bytes[i]))
            key.bytes[kept++] = key.bytes[i];
    text_truncate(&key, kept);
    return key;
}

void triage_add_known(struct triage *triage, const char *signature)
{
    struct text key = key_of(signature);
    if (key.length && !map_get(&triage->known, key.bytes, key.length))
        map_put(&triage->known, key.bytes, key.length, triage);
    text_free(&key);
}

bool triage_knows(const struct triage *triage, const char *signature)
{
    if (!triage->has_known)
        return false;
    struct text key = key_of(signature);
    bool found = map_get(&triage->known, text_string(&key), key.length);
    text_free(&key);
    return found;
}
