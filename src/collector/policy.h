// How much memory the collector takes.
#ifndef COLLECTOR_POLICY_H
#define COLLECTOR_POLICY_H

enum memory_policy { MEMORY_DEFAULT, MEMORY_NONE, MEMORY_REFERENCED, MEMORY_ALL };

#endif
