/* Hashes a scenario as written. Its resolved form would change with every key that a later release
 * adds. Golden files store the result, so it must never change. */
#include "golden/fingerprint.h"

#include <string.h>

static uint64_t hash_text(const char *text, uint64_t seed) {
    return varve_hash(text, strlen(text), seed);
}

static uint64_t hash_value(const varve_value *value) {
    varve_kind kind = varve_value_kind(value);
    if (kind == VARVE_STRING) {
        return hash_text(varve_value_text(value), kind);
    }
    if (kind == VARVE_NUMBER || kind == VARVE_FLAG) {
        double number = kind == VARVE_FLAG ? varve_value_flag(value) : varve_value_number(value);
        uint64_t bits = 0;
        memcpy(&bits, &number, sizeof bits);
        return varve_mix(kind, bits);
    }
    uint64_t hash = kind;
    for (const varve_value *item = varve_value_first(value); item; item = varve_value_next(item)) {
        hash = kind == VARVE_OBJECT ? hash + hash_text(varve_value_key(item), hash_value(item))
                                    : varve_mix(hash, hash_value(item));
    }
    return hash;
}

static bool counts(const char *key, const char *const *ignored) {
    while (*ignored && strcmp(*ignored, key) != 0) {
        ignored++;
    }
    return !*ignored && strcmp(key, "$schema") != 0;
}

uint64_t fingerprint_of(varve_scenario *scenario, const char *const *ignored) {
    uint64_t hash = 0;
    for (const varve_value *item = varve_value_first(varve_scenario_document(scenario)); item;
         item = varve_value_next(item)) {
        if (counts(varve_value_key(item), ignored)) {
            hash += hash_text(varve_value_key(item), hash_value(item));
        }
    }
    const char *name = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    for (size_t i = 0; varve_scenario_file(scenario, i, &name, &bytes, &size); i++) {
        hash += varve_hash(bytes, size, hash_text(name, 0));
    }
    return hash;
}

uint64_t fingerprint_for_golden(varve_scenario *scenario) {
    static const char *const no_effect[] = {"name", "description", "expect", "record", NULL};
    return fingerprint_of(scenario, no_effect);
}
