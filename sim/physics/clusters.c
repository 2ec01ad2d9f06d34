/* The broad phase. It wakes the sleepers that are touched, and splits the awake bodies into
 * clusters that cannot reach one another in this frame. A cluster is stepped by itself: it stays in
 * the processor's cache, and gets as many passes as it needs and not as the worst one does. */
#include "physics/physics.h"

static void enqueue(physics_state *physics, uint32_t item) {
    physics->links.items[item] = (physics_link){.awake = true, .root = item, .next = PHYSICS_NONE};
    physics->awake.items[physics->awake.count++] = item;
}

static uint32_t root_of(physics_link *links, uint32_t item) {
    while (links[item].root != item) {
        item = links[item].root = links[links[item].root].root;
    }
    return item;
}

/* The root is the first of its cluster, whatever the order of the joins. */
static void join(physics_link *links, uint32_t a, uint32_t b) {
    a = root_of(links, a);
    b = root_of(links, b);
    links[a > b ? a : b].root = a > b ? b : a;
}

static void wake_if_touched(physics_state *physics, const physics_mover *mover, uint32_t item) {
    physics_mover *body = &physics->movers.items[item];
    if (body->status == PHYSICS_ASLEEP && physics_in_touch(mover, body)) {
        physics_wake(physics, body);
        enqueue(physics, item);
    }
}

/* An actor that stands still lets the bodies against it sleep. */
static void wake_around(physics_state *physics, const physics_mover *actor) {
    if (varve_length(actor->walk) == 0 && actor->drift.x == 0 && actor->drift.y <= 0 &&
        actor->drift.z == 0 &&
        varve_length(actor->pace) * physics->context->dt <= 2 * actor->slop) {
        return;
    }
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = physics_tree_next(&physics->mover_tree, &actor->reach, &cursor)) !=
           PHYSICS_NONE) {
        wake_if_touched(physics, actor, item);
    }
}

static varve_status find_neighbours(physics_state *physics, uint32_t body) {
    const physics_tree *tree = &physics->mover_tree;
    physics_link *links = physics->links.items;
    varve_bounds reach = tree->nodes.items[tree->leaves.items[body]].box;
    links[body].first = physics->neighbours.count;
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = physics_tree_next(tree, &reach, &cursor)) != PHYSICS_NONE) {
        if (item == body) {
            continue;
        }
        if (!links[item].awake) {
            wake_if_touched(physics, &physics->movers.items[body], item);
        }
        if (links[item].awake) {
            join(links, body, item);
        }
        if (!VARVE_PUSH(physics->context->memory, &physics->neighbours, item)) {
            return VARVE_NO_MEMORY;
        }
    }
    links[body].count = (uint32_t)(physics->neighbours.count - links[body].first);
    return VARVE_OK;
}

varve_status physics_find_clusters(physics_state *physics) {
    physics->awake.count = physics->neighbours.count = 0;
    PHYSICS_EACH(item, physics, PHYSICS_TO_STEP) {
        enqueue(physics, item);
    }
    PHYSICS_EACH(item, physics, PHYSICS_TO_WALK) {
        wake_around(physics, &physics->movers.items[item]);
    }
    /* The queue grows as sleepers are touched, until whole piles are awake. */
    for (size_t i = 0; i < physics->awake.count; i++) {
        VARVE_TRY(find_neighbours(physics, physics->awake.items[i]));
    }
    physics_link *links = physics->links.items;
    for (size_t i = 0; i < physics->awake.count; i++) {
        uint32_t item = physics->awake.items[i], root = root_of(links, item);
        if (root != item) {
            links[item].next = links[root].next;
            links[root].next = item;
        }
    }
    return VARVE_OK;
}

/* In a large world a body has left the cache since the last frame, and what follows would miss on
 * it line by line. */
static void prefetch(const physics_state *physics, uint32_t item) {
    const physics_mover *body = &physics->movers.items[item];
    for (size_t offset = 0; offset < offsetof(physics_mover, outline.half); offset += 64) {
        __builtin_prefetch((const char *)body + offset, 1, 2);
    }
    __builtin_prefetch(&physics->shown.items[item].shape.centre, 1, 2);
    __builtin_prefetch(&physics->shown.items[item].velocity, 1, 2);
    __builtin_prefetch(&physics->mover_tree.nodes.items[physics->mover_tree.leaves.items[item]], 1,
                       2);
}

/* Lists as `stepped` the cluster that a mover is the first of, if there is one. Its bodies go from
 * the bottom up, so that weight passes down a stack in one pass. */
bool physics_take_cluster(physics_state *physics, uint32_t first) {
    physics_link *links = physics->links.items;
    if (!links[first].awake) {
        return false;
    }
    physics->stepped.count = physics->pairs.count = physics->contacts.count = 0;
    for (uint32_t item = first; item != PHYSICS_NONE; item = links[item].next) {
        prefetch(physics, item);
        varve_vec3 centre = physics->movers.items[item].shape.centre;
        physics->stepped.items[physics->stepped.count++] =
            (physics_ranked){-varve_dot(centre, physics->context->gravity), item};
        links[item].awake = false;
    }
    physics_sort(physics->stepped.items, physics->stepped.count);
    for (uint32_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        for (size_t i = 0; i < body->touches.count; i++) {
            __builtin_prefetch(&body->touches.items[i], 1, 2);
        }
        body->rank = body->island = rank;
        body->give = 1 / body->def.mass;
        body->contacts = PHYSICS_NONE;
        body->supported = false;
        body->traced = varve_v3(0, 0, 0);
    }
    return true;
}
