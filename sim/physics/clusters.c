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
    if (varve_length(actor->walk) == 0 && varve_length(actor->drift) == 0 &&
        varve_length(actor->pace) <= PHYSICS_GENTLE) {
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
    PHYSICS_EACH_BUSY(item, physics) {
        const physics_mover *mover = &physics->movers.items[item];
        if (mover->actor) {
            wake_around(physics, mover);
        } else if (mover->status == PHYSICS_AWAKE && !physics->links.items[item].awake) {
            enqueue(physics, item);
        }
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

/* Lists as `stepped` the cluster that a mover is the first of, if there is one. Its bodies go from
 * the bottom up, so that weight passes down a stack in one pass. */
bool physics_take_cluster(physics_state *physics, uint32_t first) {
    physics_link *links = physics->links.items;
    if (!links[first].awake) {
        return false;
    }
    physics->stepped.count = physics->pairs.count = physics->contacts.count = 0;
    for (uint32_t item = first; item != PHYSICS_NONE; item = links[item].next) {
        varve_vec3 centre = physics->movers.items[item].shape.centre;
        physics->stepped.items[physics->stepped.count++] =
            (physics_ranked){-varve_dot(centre, physics->context->gravity), item};
        links[item].awake = false;
    }
    physics_sort(physics->stepped.items, physics->stepped.count);
    for (uint32_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        body->rank = body->island = rank;
        body->give = 1 / body->def.mass;
        body->contacts = PHYSICS_NONE;
        body->supported = false;
        body->traced = varve_v3(0, 0, 0);
    }
    return true;
}
