// Scopes, variables that expand, and expressions. A part of a value is named by an expression, so each can be
// watched or copied.
#ifndef DAP_VARIABLES_H
#define DAP_VARIABLES_H

#include "dap/adapter.h"

request_handler answer_scopes, answer_variables, answer_evaluate;

#endif
