// How much memory a core of our own making keeps.
#ifndef SHRINK_POLICY_H
#define SHRINK_POLICY_H

enum memory_policy { MEMORY_DEFAULT, MEMORY_NONE, MEMORY_REFERENCED, MEMORY_ALL };

#endif
