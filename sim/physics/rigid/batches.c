/* Colours the contacts, and deals those of each colour into batches of the kernel's lanes. */
#include "physics/rigid/kernel.h"
#include "platform/bits.h"
#include "platform/pages.h"

/* Greedy edge colouring: a contact takes the first colour that neither of its bodies has. */
static void colour_contacts(rigid_solver *solver, size_t counts[RIGID_COLOURS]) {
    uint32_t *used = solver->colours_used.items, fixed = rigid_fixed_body(solver);
    rigid_edge *edge = solver->edges.items;
    memset(used, 0, solver->bodies.count * sizeof *used);
    for (size_t index = 0; index < solver->chunk_count; index++) {
        const rigid_chunk *chunk = &solver->chunks.items[index];
        const rigid_chunk *next = index + 1 < solver->chunk_count ? chunk + 1 : chunk;
        for (size_t i = 0; i < chunk->contacts.count; i++, edge++) {
            rigid_contact *contact = &chunk->contacts.items[i];
            PREFETCH(i < next->contacts.count ? &next->contacts.items[i].a : NULL);
            uint32_t a = contact->a, b = contact->b;
            uint32_t unused = ~(used[a] | used[b]), bit = unused & (0 - unused);
            uint8_t colour = unused != 0 ? (uint8_t)bits_lowest32(unused) : RIGID_UNCOLOURED;
            *edge = (rigid_edge){contact, a, b, colour, contact->count};
            used[a] |= bit;
            used[b] |= b < fixed ? bit : 0;
            counts[colour]++;
        }
    }
}

/* A block of 4 KiB is aligned for any lanes. */
static bool reserve_batches(rigid_solver *solver, size_t count) {
    size_t bytes = 4096 + count * solver->kernel->batch_size;
    if (bytes > solver->batches.capacity) {
        if (!VARVE_RESERVE(solver->physics->context->memory, &solver->batches, bytes)) {
            return false;
        }
        platform_prefer_huge_pages(solver->batches.items, solver->batches.capacity);
    }
    return true;
}

/* A counting sort by colour. A contact with none has a batch to itself. */
varve_status rigid_make_batches(rigid_solver *solver) {
    varve_memory *memory = solver->physics->context->memory;
    size_t places[RIGID_COLOURS] = {0}, lanes = solver->kernel->lanes, batches = 0;
    if (!VARVE_RESERVE(memory, &solver->edges, solver->contact_count)) {
        return VARVE_NO_MEMORY;
    }
    colour_contacts(solver, places);
    for (size_t colour = 0; colour < RIGID_COLOURS; colour++) {
        size_t count = places[colour];
        solver->first_batch[colour] = batches;
        places[colour] = batches * lanes;
        batches += colour == RIGID_UNCOLOURED ? count : (count + lanes - 1) / lanes;
    }
    solver->first_batch[RIGID_COLOURS] = batches;
    if (!VARVE_RESERVE(memory, &solver->by_colour, batches * lanes + 1) ||
        !VARVE_RESERVE(memory, &solver->slots, batches * lanes) ||
        !VARVE_RESERVE(memory, &solver->impulses, batches * lanes + 1) ||
        !reserve_batches(solver, batches)) {
        return VARVE_NO_MEMORY;
    }
    memset(solver->by_colour.items, 0xff, batches * lanes * sizeof(uint32_t));
    for (uint32_t i = 0; i < solver->contact_count; i++) {
        size_t colour = solver->edges.items[i].colour;
        solver->by_colour.items[places[colour]] = i;
        places[colour] += colour == RIGID_UNCOLOURED ? lanes : 1;
    }
    return VARVE_OK;
}

/* The lanes of a batch all do the work of the one with most points, so like goes with like. */
void rigid_fill_slots(const rigid_solver *solver, size_t first, size_t end) {
    const rigid_edge *edges = solver->edges.items;
    const uint32_t *listed = solver->by_colour.items;
    size_t lanes = solver->kernel->lanes, places[RIGID_MOST_POINTS + 1] = {0};
    bool sorts = first < solver->first_batch[RIGID_UNCOLOURED];
    for (size_t i = first * lanes; i < end * lanes; i++) {
        places[listed[i] != PHYSICS_NONE ? edges[listed[i]].count : 0]++;
    }
    for (size_t count = RIGID_MOST_POINTS + 1, slot = first * lanes; count-- > 0;) {
        slot += places[count];
        places[count] = slot - places[count];
    }
    for (size_t i = first * lanes; i < end * lanes; i++) {
        const rigid_edge *edge = listed[i] != PHYSICS_NONE ? &edges[listed[i]] : NULL;
        solver->slots.items[sorts ? places[edge ? edge->count : 0]++ : i] =
            edge ? edge->contact : NULL;
    }
}
