// What the shell shares with the commands about one thread.
#ifndef CLI_THREAD_H
#define CLI_THREAD_H

#include "cli/command.h"

// `names` is as for registers_list.
failure *answer_registers(struct request *request, const char *names);

#endif
