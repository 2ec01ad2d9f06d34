/* The broad phase. It wakes the sleepers that are touched, and splits the awake bodies into
 * clusters that cannot reach one another in this frame. A cluster is stepped by itself: it stays in
 * the processor's cache, and gets as many passes as it needs and not as the worst one does. */
#include "physics/physics.h"

/* The most movers on a twig of the tree, and how many times as wide as one body a search may be. */
enum { TWIG = 32, WIDEST_SEARCH = 8 };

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

/* Lists the movers that a body can reach, out of the candidates in `found`. */
static varve_status find_neighbours(physics_state *physics, uint32_t body) {
    const physics_tree *tree = &physics->mover_tree;
    physics_link *links = physics->links.items;
    size_t first = physics->neighbours.count;
    if (!VARVE_RESERVE(physics->context->memory, &physics->neighbours,
                       first + physics->found.count)) {
        return VARVE_NO_MEMORY;
    }
    uint32_t *neighbours = physics->neighbours.items + first, count = 0;
    varve_bounds reach = *physics_tree_box(tree, body);
    for (size_t i = 0; i < physics->found.count; i++) {
        uint32_t item = neighbours[count] = physics->found.items[i].item;
        count += (uint32_t)(item != body) & !physics_apart(physics_tree_box(tree, item), &reach);
    }
    physics->neighbours.count += count;
    links[body].listed = true;
    links[body].first = first;
    links[body].count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!links[neighbours[i]].awake) {
            wake_if_touched(physics, &physics->movers.items[body], neighbours[i]);
        } else if (links[neighbours[i]].listed) {
            join(links, body, neighbours[i]); /* a pair is joined by the later of the two */
        }
    }
    return VARVE_OK;
}

static double span_of(varve_bounds box) {
    varve_vec3 size = varve_sub(box.high, box.low);
    return size.x + size.y + size.z;
}

/* The bodies on a twig of the tree share one search of it, unless they have flown apart. What it
 * finds is put in order, so that the shape of the tree does not show. */
static varve_status search_twig(physics_state *physics, uint32_t body) {
    const physics_tree *tree = &physics->mover_tree;
    const physics_node *nodes = tree->nodes.items;
    uint32_t twig = tree->leaves.items[body];
    for (uint32_t up = nodes[twig].parent; up != PHYSICS_NONE && nodes[up].after - up < 2 * TWIG;
         up = nodes[up].parent) {
        twig = up;
    }
    uint32_t bodies[TWIG], count = 0;
    varve_bounds reach = *physics_tree_box(tree, body);
    double widest = WIDEST_SEARCH * span_of(reach);
    for (uint32_t at = twig; at < nodes[twig].after; at++) {
        uint32_t item = nodes[at].item;
        if (item != PHYSICS_NONE && physics->links.items[item].awake &&
            !physics->links.items[item].listed &&
            (item == body || span_of(varve_bounds_union(reach, nodes[at].box)) <= widest)) {
            bodies[count++] = item;
            reach = varve_bounds_union(reach, nodes[at].box);
        }
    }
    physics->found.count = 0;
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = physics_tree_next(tree, &reach, &cursor)) != PHYSICS_NONE) {
        physics->found.items[physics->found.count++] = (physics_ranked){.item = item};
    }
    physics_sort(physics->found.items, physics->found.count);
    for (uint32_t i = 0; i < count; i++) {
        VARVE_TRY(find_neighbours(physics, bodies[i]));
    }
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
        if (!physics->links.items[physics->awake.items[i]].listed) {
            VARVE_TRY(search_twig(physics, physics->awake.items[i]));
        }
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

/* Appends a body to `stepped`, after all of its neighbours that are lower, and theirs. */
static void list_from_below(physics_state *physics, uint32_t top) {
    physics_link *links = physics->links.items;
    physics_ranked *stack = physics->found.items;
    size_t depth = 0;
    stack[depth++] = (physics_ranked){links[top].height, top};
    links[top].awake = false;
    while (depth > 0) {
        physics_link *link = &links[stack[depth - 1].item];
        if (link->seen == link->count) {
            physics->stepped.items[physics->stepped.count++] = stack[--depth];
            continue;
        }
        uint32_t item = physics->neighbours.items[link->first + link->seen++];
        physics_ranked other = {links[item].height, item};
        if (links[item].awake && physics_precedes(other, stack[depth - 1])) {
            links[item].awake = false;
            stack[depth++] = other;
        }
    }
}

/* Lists as `stepped` the cluster that a mover is the first of, if there is one. A body comes after
 * those below it, so that weight passes down a stack in one pass. Otherwise the list crosses the
 * pile from one side to the other, so that neighbours are in the cache together. */
bool physics_take_cluster(physics_state *physics, uint32_t first) {
    physics_link *links = physics->links.items;
    if (!links[first].awake) {
        return false;
    }
    physics->stepped.count = physics->pairs.count = physics->contacts.count = 0;
    size_t count = 0;
    for (uint32_t item = first; item != PHYSICS_NONE; item = links[item].next) {
        varve_vec3 centre = physics->movers.items[item].shape.centre;
        links[item].height = -varve_dot(centre, physics->context->gravity);
        physics->members.items[count++] = (physics_ranked){centre.x + centre.z, item};
    }
    physics_sort(physics->members.items, count);
    for (size_t i = 0; i < count; i++) {
        if (links[physics->members.items[i].item].awake) {
            list_from_below(physics, physics->members.items[i].item);
        }
    }
    for (uint32_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_in_turn(physics, rank);
        body->rank = body->island = rank;
        body->give = 1 / body->def.mass;
        body->contacts = PHYSICS_NONE;
        body->supported = false;
        body->traced = varve_v3(0, 0, 0);
    }
    return true;
}
