/* The trees of chunks and of movers, and the map of ids. */
#include "sediment/search.h"

#include "sediment/derived/derived.h"

/* Building a tree costs about as much as this many passes over its items. */
enum { SEARCHES_TO_REPAY_A_TREE = 32 };

uint32_t sediment_find_chunks(const sediment_state *state, varve_bounds box, uint32_t most,
                              sediment_found *found) {
    const bvh *tree = &state->tree;
    uint32_t looked = 0;
    found->used = 0;
    for (uint32_t at = 0; at < tree->nodes.count && looked <= most; looked++) {
        const bvh_node *node = &tree->nodes.items[at];
        bool touches = varve_bounds_touch(node->box, box);
        at = touches && !bvh_is_leaf(node) ? node->child : node->after;
        if (touches && bvh_is_leaf(node)) {
            uint32_t word = node->first / 64;
            uint64_t others = found->used >> word & 1 ? found->words[word] : 0;
            found->words[word] = others | UINT64_C(1) << node->first % 64;
            found->used |= UINT64_C(1) << word;
        }
    }
    return looked;
}

void sediment_search_chunks(const sediment_state *state, varve_bounds box, sediment_found *found) {
    varve_count(state->context, SEDIMENT_COUNTER_BOX_TESTS,
                sediment_find_chunks(state, box, UINT32_MAX, found));
}

static varve_bounds box_of(const sediment_state *state, size_t place) {
    return varve_bounds_grow(state->chunks.items[place]->bounds, SEDIMENT_TREE_MARGIN);
}

varve_status sediment_index_id(sediment_state *state, varve_id id, size_t place) {
    return hash_map_put(state->context->memory, &state->places, id, place) ? VARVE_OK
                                                                           : VARVE_NO_MEMORY;
}

static varve_status insert(sediment_state *state, size_t place) {
    if (!bvh_reserve(&state->tree, state->context->memory, BVH_EDITABLE, place + 1)) {
        return VARVE_NO_MEMORY;
    }
    bvh_insert(&state->tree, (uint32_t)place, box_of(state, place));
    return sediment_index_id(state, state->chunks.items[place]->def.id, place);
}

varve_status sediment_index_chunk(sediment_state *state) {
    return insert(state, state->chunks.count - 1);
}

void sediment_index_move(sediment_state *state, size_t place) {
    bvh_move(&state->tree, (uint32_t)place, box_of(state, place));
}

varve_status sediment_index_swap_remove(sediment_state *state, size_t place) {
    bvh_remove(&state->tree, (uint32_t)place);
    if (place == state->chunks.count) {
        return VARVE_OK;
    }
    bvh_renumber(&state->tree, (uint32_t)state->chunks.count, (uint32_t)place);
    return sediment_index_id(state, state->chunks.items[place]->def.id, place);
}

varve_status sediment_index_rebuild(sediment_state *state) {
    bool has_tree = state->tree.nodes.count > 0;
    hash_map_clear(&state->places);
    for (size_t i = 0; i < state->chunks.count; i++) {
        VARVE_TRY(has_tree ? sediment_index_id(state, state->chunks.items[i]->def.id, i)
                           : insert(state, i));
    }
    for (size_t i = 0; i < state->lights.count; i++) {
        VARVE_TRY(sediment_index_id(state, state->lights.items[i].def.id, i));
    }
    for (size_t i = 0; i < state->outputs->queries.count; i++) {
        VARVE_TRY(sediment_index_id(state, state->outputs->queries.items[i].def.id, i));
    }
    return VARVE_OK;
}

varve_status sediment_index_movers(sediment_state *state, size_t searches) {
    varve_context *context = state->context;
    sediment_movers *movers = &state->movers;
    movers->list.count = movers->boxes.count = 0;
    size_t count = searches > 0 ? varve_mover_count(context) : 0;
    for (size_t i = 0; i < count; i++) {
        const varve_mover *mover = varve_mover_at(context, i);
        if ((mover->actor || mover->blocks_light) &&
            (!VARVE_PUSH(context->memory, &movers->list, *mover) ||
             !VARVE_PUSH(context->memory, &movers->boxes, varve_convex_bounds(&mover->shape)))) {
            return VARVE_NO_MEMORY;
        }
    }
    movers->in_tree = searches > SEARCHES_TO_REPAY_A_TREE;
    if (movers->in_tree) {
        const bvh_rule rule = {.leaf_size = 4, .sampled = true};
        if (!bvh_reserve(&movers->tree, context->memory, rule, movers->boxes.count)) {
            return VARVE_NO_MEMORY;
        }
        bvh_rebuild(&movers->tree, rule,
                    (bvh_source){.boxes = movers->boxes.items, .count = movers->boxes.count});
    }
    return VARVE_OK;
}

bvh_search sediment_search_movers(const sediment_state *state, varve_bounds box) {
    const sediment_movers *movers = &state->movers;
    return bvh_search_box(movers->in_tree ? &movers->tree : NULL, movers->boxes.count, box);
}

const varve_mover *sediment_next_mover(const sediment_state *state, bvh_search *search) {
    const varve_mover *found = NULL;
    uint32_t looked = 0;
    for (uint32_t item; !found && bvh_search_next(search, &item); looked++) {
        if (varve_bounds_touch(state->movers.boxes.items[item], search->box)) {
            found = &state->movers.list.items[item];
        }
    }
    varve_count(state->context, SEDIMENT_COUNTER_BOX_TESTS, looked);
    return found;
}
