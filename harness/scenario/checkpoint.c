/* A run's snapshot: the progress of its script and its expectations, beside the world's own.
 * docs/compatibility.md has the layout. */
#include "no_memory.h"
#include "scenario/run.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

/* It is followed by the progress, the event totals, the agenda, the world, and a checksum. */
typedef struct header {
    char magic[8];
    uint64_t version;
    uint64_t script; /* a hash of the script and the expectations */
    uint64_t serial;
    uint64_t progress_count, total_count, due_count, world_size;
} header;

typedef struct total {
    varve_id event;
    uint64_t count;
} total;

static const char magic[8] = {'V', 'A', 'R', 'V', 'E', 'R', 'U', 'N'};

static uint64_t hash_value(const varve_value *value) {
    const char *text = varve_value_text(value);
    double number = varve_value_number(value) + varve_value_flag(value);
    uint64_t hash = text ? varve_id_of(text) : varve_hash(&number, sizeof number, 0), place = 0;
    EACH_VALUE(child, value) {
        const char *key = varve_value_key(child);
        hash += varve_mix(key ? varve_id_of(key) : place++, hash_value(child));
    }
    return hash;
}

static uint64_t hash_script(varve_run *run) {
    if (run->script_hash == 0) {
        run->script_hash = varve_mix(
            varve_mix((uint64_t)run->frames, hash_value(varve_value_find(run->resolved, "script"))),
            hash_value(varve_value_find(run->resolved, "expect")));
    }
    return run->script_hash;
}

/* Moves the progress to or from 64-bit words, or with neither only counts them. */
typedef struct transfer {
    uint8_t *out;
    const uint8_t *in;
    size_t count;
} transfer;

static uint64_t move_word(transfer *words, uint64_t word) {
    if (words->out) {
        memcpy(words->out + words->count * sizeof word, &word, sizeof word);
    } else if (words->in) {
        memcpy(&word, words->in + words->count * sizeof word, sizeof word);
    }
    words->count++;
    return word;
}

static size_t move_progress(varve_run *run, transfer words) {
    for (size_t i = 0; i < run->triggered.count; i++) {
        run_entry *entry = &run->script.items[run->triggered.items[i]];
        entry->fired = move_word(&words, entry->fired) != 0;
        for (size_t j = 0; j < entry->when.count; j++) {
            entry->when.items[j].count = move_word(&words, entry->when.items[j].count);
        }
    }
    for (size_t i = 0; i < run->expect.count; i++) {
        run_expect *expect = &run->expect.items[i];
        uint64_t found;
        memcpy(&found, &expect->shown.found, sizeof found);
        found = move_word(&words, found);
        memcpy(&expect->shown.found, &found, sizeof found);
        expect->test.count = move_word(&words, expect->test.count);
        expect->shown.verdict = (varve_verdict)(move_word(&words, expect->shown.verdict) & 3);
        expect->shown.frame = (int32_t)move_word(&words, (uint64_t)expect->shown.frame);
    }
    return words.count;
}

static size_t size_of(const header *head) {
    return sizeof *head + (head->progress_count + 1) * sizeof(uint64_t) +
           head->total_count * sizeof(total) + head->due_count * sizeof(run_due) + head->world_size;
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size) {
    return size ? (uint8_t *)memcpy(at, bytes, size) + size : at;
}

varve_status varve_run_snapshot(varve_run *run, varve_memory *memory, void **bytes, size_t *size,
                                varve_error *error) {
    void *world;
    size_t world_size;
    VARVE_TRY(varve_world_snapshot(run->world, memory, &world, &world_size, error));
    watch_store_counts(run);
    header head = {.version = FORMAT_VERSION,
                   .script = hash_script(run),
                   .serial = run->serial,
                   .progress_count = move_progress(run, (transfer){0}),
                   .total_count = varve_world_count(run->world, VARVE_ALL_EVENTS),
                   .due_count = run->agenda.count,
                   .world_size = world_size};
    memcpy(head.magic, magic, sizeof magic);
    uint8_t *start = varve_alloc(memory, size_of(&head), 1);
    if (start) {
        uint8_t *at = put(start, &head, sizeof head);
        at += move_progress(run, (transfer){.out = at}) * sizeof(uint64_t);
        for (size_t i = 0; i < head.total_count; i++) {
            varve_id event = varve_id_of(varve_world_name(run->world, VARVE_ALL_EVENTS, i));
            at = put(at, &(total){event, run->event_totals[i]}, sizeof(total));
        }
        at = put(at, run->agenda.items, run->agenda.count * sizeof(run_due));
        at = put(at, world, world_size);
        put(at, &(uint64_t){varve_hash(start, (size_t)(at - start), 0)}, sizeof(uint64_t));
        *bytes = start;
        *size = size_of(&head);
    }
    varve_free(world);
    return start ? VARVE_OK : no_memory(error);
}

static const char *fault_of(varve_run *run, const uint8_t *bytes, size_t size, header *head) {
    uint64_t checksum;
    if (size < sizeof *head + sizeof checksum || memcmp(bytes, magic, sizeof magic) != 0) {
        return "this is not a snapshot of a run";
    }
    memcpy(head, bytes, sizeof *head);
    memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    if (checksum != varve_hash(bytes, size - sizeof checksum, 0)) {
        return "the snapshot is damaged: it does not match its checksum";
    }
    if (head->version != FORMAT_VERSION) {
        return "the snapshot was written by a later version of Varve";
    }
    if (head->script != hash_script(run) ||
        head->progress_count != move_progress(run, (transfer){0})) {
        return "the snapshot is of another scenario: its script, expectations or length differ";
    }
    bool sound = head->total_count < size && head->due_count < size && head->world_size < size &&
                 size_of(head) == size;
    for (size_t i = 1; sound && i <= head->due_count; i++) {
        run_due due;
        memcpy(&due, bytes + size - sizeof checksum - head->world_size - i * sizeof due,
               sizeof due);
        sound = due.entry < run->script.count;
    }
    return sound ? NULL : "the snapshot is damaged: its parts do not add up";
}

varve_status varve_run_restore(varve_run *run, const void *bytes, size_t size, varve_error *error) {
    header head;
    const char *fault = fault_of(run, bytes, size, &head);
    if (fault) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s", fault);
    }
    if (!VARVE_RESERVE(run->memory, &run->agenda, head.due_count)) {
        return no_memory(error);
    }
    if (run->frame < 0) {
        VARVE_TRY(varve_run_step(run, error));
    }
    const uint8_t *at = (const uint8_t *)bytes + sizeof head;
    const uint8_t *world = (const uint8_t *)bytes + size - sizeof(uint64_t) - head.world_size;
    VARVE_TRY(varve_world_restore(run->world, world, head.world_size, error));

    at += move_progress(run, (transfer){.in = at}) * sizeof(uint64_t);
    size_t events = varve_world_count(run->world, VARVE_ALL_EVENTS);
    memset(run->event_totals, 0, events * sizeof(uint64_t));
    for (size_t i = 0; i < head.total_count; i++, at += sizeof(total)) {
        total saved;
        memcpy(&saved, at, sizeof saved);
        for (size_t j = 0; j < events; j++) {
            if (varve_id_of(varve_world_name(run->world, VARVE_ALL_EVENTS, j)) == saved.event) {
                run->event_totals[j] = saved.count;
            }
        }
    }
    put((uint8_t *)run->agenda.items, at, head.due_count * sizeof(run_due));
    run->agenda.count = head.due_count;
    run->serial = head.serial;
    run->ran.count = 0;
    run->frame = varve_world_context(run->world)->frame;
    run->most_waiting = run->surges = 0;
    watch_resume(run);
    return VARVE_OK;
}
