/* Clocks, on Windows. */
#include "platform/clock.h"

#include "platform/windows/spawn.h"

uint64_t os_wall_ns(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(ticks.QuadPart / rate.QuadPart * 1000000000 +
                      ticks.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

uint64_t os_processor_ns(void) {
    return windows_processor_ns(GetCurrentProcess());
}

/* Sleep rounds up to the scheduler's tick of 16 ms. This kind of timer does not. */
void os_sleep_ms(uint32_t ms) {
    enum { HIGH_RESOLUTION = 2 };
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    LARGE_INTEGER due = {.QuadPart = -10000 * (int64_t)ms};
    if (timer && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        Sleep(ms);
    }
    if (timer) {
        CloseHandle(timer);
    }
}
