/* A loop over the items of a list or the members of an object. */
#ifndef HARNESS_EACH_VALUE_H
#define HARNESS_EACH_VALUE_H

#include <varve/value.h>

#define EACH_VALUE(child, parent)                                                                  \
    for (varve_value *child = varve_value_first(parent); /* NOLINT(bugprone-macro-parentheses) */  \
         child; (child) = varve_value_next(child))

#endif
