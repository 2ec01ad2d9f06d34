/* Numbers are read and written alike, whatever locale a host has set. */
#ifndef HARNESS_PLATFORM_LOCALE_H
#define HARNESS_PLATFORM_LOCALE_H

typedef struct os_locale {
    void *handle;
} os_locale;

/* Gives this thread the C locale. Returns the one to go back to. */
os_locale os_enter_plain_locale(void);
void os_leave_plain_locale(os_locale previous);

#endif
