/* Reads what Windows tells of the processor, its clocks and this process's memory. */
#include "platform/machine.h"

#include "platform/windows/native.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>

static void narrow(const wchar_t *wide, char text[OS_FACT_SIZE]) {
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, OS_FACT_SIZE - 1, NULL, NULL);
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' '; length--) {
        text[length - 1] = 0;
    }
}

static void read_registry(const wchar_t *key, const wchar_t *name, DWORD type, void *value,
                          DWORD size) {
    RegGetValueW(HKEY_LOCAL_MACHINE, key, name, type, NULL, value, &size);
}

static void describe_processor(os_machine *machine) {
    const wchar_t *key = L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0";
    wchar_t name[OS_FACT_SIZE] = L"", board[OS_FACT_SIZE] = L"";
    DWORD mhz = 0;
    read_registry(key, L"ProcessorNameString", RRF_RT_REG_SZ, name, sizeof name);
    read_registry(key, L"~MHz", RRF_RT_REG_DWORD, &mhz, sizeof mhz);
    read_registry(L"HARDWARE\\DESCRIPTION\\System\\BIOS", L"BaseBoardProduct", RRF_RT_REG_SZ, board,
                  sizeof board);
    narrow(name, machine->cpu);
    narrow(board, machine->board);
    machine->mhz = mhz;
}

/* Those of the first processor. */
static void describe_caches(os_machine *machine) {
    static const char *const types[] = {"Unified", "Instruction", "Data", "Trace"};
    DWORD size = 0;
    GetLogicalProcessorInformation(NULL, &size);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
    size_t count = parts && GetLogicalProcessorInformation(parts, &size) ? size / sizeof *parts : 0;
    for (size_t i = 0; i < count && machine->cache_count < OS_MOST_CACHES; i++) {
        if (parts[i].Relationship == RelationCache && (parts[i].ProcessorMask & 1)) {
            os_cache *cache = &machine->caches[machine->cache_count++];
            snprintf(cache->type, OS_FACT_SIZE, "%s", types[parts[i].Cache.Type & 3]);
            cache->level = parts[i].Cache.Level;
            cache->bytes = parts[i].Cache.Size;
            cache->sharing = __builtin_popcountll(parts[i].ProcessorMask);
        }
    }
    free(parts);
}

void os_describe_system(os_machine *machine) {
    machine->processors = (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    wchar_t host[OS_FACT_SIZE] = L"";
    GetComputerNameExW(ComputerNameDnsHostname, host, &(DWORD){OS_FACT_SIZE});
    narrow(host, machine->host);
    describe_processor(machine);
    describe_caches(machine);
}

/* Of the 64 processors of this process's group. */
bool os_may_use_processor(size_t processor) {
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return processor < 64 && ((allowed ? allowed : ~allowed) >> processor & 1);
}

bool os_pin(const int32_t *processors, size_t count) {
    DWORD_PTR wanted = 0;
    for (size_t i = 0; i < count; i++) {
        wanted |= (DWORD_PTR)1 << processors[i];
    }
    return windows_check(SetProcessAffinityMask(GetCurrentProcess(), wanted));
}

/* Windows cannot reset its peak. So that counts only if it has risen since, and otherwise what is
 * resident now does. */
static size_t peak_at_reset;

static PROCESS_MEMORY_COUNTERS memory_counters(void) {
    PROCESS_MEMORY_COUNTERS counters = {.cb = sizeof counters};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters;
}

void os_reset_peak_memory(void) {
    peak_at_reset = memory_counters().PeakWorkingSetSize;
}

double os_peak_memory_mb(void) {
    PROCESS_MEMORY_COUNTERS now = memory_counters();
    size_t bytes =
        now.PeakWorkingSetSize > peak_at_reset ? now.PeakWorkingSetSize : now.WorkingSetSize;
    return (double)bytes / (1 << 20);
}
