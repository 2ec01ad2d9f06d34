/* A thread's own locale, on POSIX. */
#include "platform/locale.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

os_locale os_enter_plain_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (os_locale){plain ? uselocale(plain) : (locale_t)0};
}

void os_leave_plain_locale(os_locale previous) {
    if (previous.handle) {
        freelocale(uselocale(previous.handle));
    }
}
