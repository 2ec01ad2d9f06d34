/* Any bytes as a scenario and as a target. What is accepted must resolve to JSON that is accepted
 * too. The world is not started, since a sound scenario may take any time to build. */
#include <stdlib.h>
#include <string.h>

#include "bench/target.h"
#include "fuzz.h"
#include "support.h"

/* Returns the resolved scenario's text, or NULL if it is refused. */
static const char *resolve(varve_memory *memory, const void *bytes, size_t size) {
    varve_value *document = NULL;
    varve_scenario *scenario = NULL;
    varve_run *run = NULL;
    const char *text = NULL;
    if (!varve_json_parse(bytes, size, "fuzz.json", &document, &test_error) &&
        !varve_scenario_create(document, "fuzz.json", &scenario, &test_error) &&
        !varve_scenario_supply(scenario, NULL, NULL, 0, &test_error) &&
        !varve_run_create(scenario, NULL, -1, &run, &test_error)) {
        text = varve_json_text(memory, varve_run_resolved(run), true);
    } else if (document) {
        varve_record_read(memory, &target_table, document, &(target_keys){0}, &test_error);
    }
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    varve_value_destroy(document);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    varve_memory *memory = varve_memory_create(NULL);
    const char *text = resolve(memory, data, size);
    const char *again = text ? resolve(memory, text, strlen(text)) : NULL;
    if (text && (again == NULL || strcmp(text, again) != 0)) {
        abort();
    }
    varve_memory_destroy(memory);
    return 0;
}
