/* The subsystems that come with the library, in the order of their names. X(name) stands for the
 * descriptor varve_name_subsystem. */
#include <varve/varve.h>

/* clang-format off */
#define BUILTINS(X) \
    X(blood) \
    X(physics) \
    X(proxies) \
    X(rocks) \
    X(sediment) \
    X(terrain) \
    X(vegetation)
/* clang-format on */

#define DECLARE(name) extern const varve_subsystem varve_##name##_subsystem;
#define ADDRESS(name) &varve_##name##_subsystem,

BUILTINS(DECLARE)

const varve_subsystem *varve_builtin(size_t index) {
    static const varve_subsystem *const all[] = {BUILTINS(ADDRESS) NULL};
    return index < VARVE_COUNT(all) ? all[index] : NULL;
}
