/* The stress that a rock's own weight puts on its links, by the rigid-body-spring model (Kawai).
 *
 * Shards are rigid, anchors are fixed, and a link is a layer of springs as thick as the distance h
 * between its shards' centres. If they shift by d and turn by phi against each other at the link's
 * centroid, the traction at an offset s from it is t = (d + phi x s) / h. The modulus is 1, as
 * stresses do not depend on it. Over the link, that is a force A d / h and a moment J phi / h, with
 * J the tensor of its area's inertia; on a beam this is Euler-Bernoulli bending.
 *
 * K x = weight is solved by conjugate gradients, with each shard's 6 by 6 block of K as the
 * preconditioner. A frame does a bounded share of the iterations, so a large rock takes some frames
 * to give way. Nothing starts to break until the solution has converged. */
#include "rocks/rocks.h"

#include <string.h>

/* The squared residual to stop at, as a share of the load's. */
#define CONVERGED 1e-6

/* A crack runs by many small steps, so once one has started, links are judged whenever a frame's
 * iterations gain less than this share of the weight's work. */
#define NEARLY 1e-2

enum { LEAST_ITERATIONS = 20, LINK_VISITS = 12000 }; /* a frame */

static rocks_twist twist_advance(rocks_twist a, rocks_twist b, double t) {
    return (rocks_twist){varve_advance(a.linear, b.linear, t),
                         varve_advance(a.angular, b.angular, t)};
}

static double twist_dot(rocks_twist a, rocks_twist b) {
    return varve_dot(a.linear, b.linear) + varve_dot(a.angular, b.angular);
}

static bool is_free(const rocks_formation *f, size_t shard) {
    return f->status[shard] == ROCKS_STANDING && !f->anchored[shard];
}

/* How the second shard has moved against the first, at the link's centroid. */
static inline rocks_twist strain_of(const rocks_spring *s, const rocks_twist *a,
                                    const rocks_twist *b) {
    return (rocks_twist){varve_sub(varve_add(b->linear, varve_cross(b->angular, s->arms[1])),
                                   varve_add(a->linear, varve_cross(a->angular, s->arms[0]))),
                         varve_sub(b->angular, a->angular)};
}

/* Adds one link's part of K x. */
static inline void add_response(const rocks_spring *s, const rocks_twist *a, const rocks_twist *b,
                                rocks_twist *on_a, rocks_twist *on_b) {
    rocks_twist strain = strain_of(s, a, b);
    varve_vec3 force = varve_scale(strain.linear, s->stiffness);
    varve_vec3 moment = varve_rotate(&s->bending, strain.angular);
    on_a->linear = varve_sub(on_a->linear, force);
    on_a->angular = varve_sub(on_a->angular, varve_add(varve_cross(s->arms[0], force), moment));
    on_b->linear = varve_add(on_b->linear, force);
    on_b->angular = varve_add(on_b->angular, varve_add(varve_cross(s->arms[1], force), moment));
}

/* Rows of shards that are not free come out as junk, which their zero preconditioner drops. */
static void multiply(const rocks_formation *f, const rocks_twist *x, rocks_twist *out) {
    const rocks_stress *s = &f->stress;
    memset(out, 0, f->shards.count * sizeof *out);
    for (size_t i = 0; i < s->bearing_count; i++) {
        const uint32_t *ends = f->links.items[s->bearing[i]].shards;
        add_response(&s->springs[s->bearing[i]], &x[ends[0]], &x[ends[1]], &out[ends[0]],
                     &out[ends[1]]);
    }
}

static rocks_twist precondition(const rocks_block *inverse, rocks_twist r) {
    const rocks_twist *rows = inverse->rows;
    return (rocks_twist){{twist_dot(rows[0], r), twist_dot(rows[1], r), twist_dot(rows[2], r)},
                         {twist_dot(rows[3], r), twist_dot(rows[4], r), twist_dot(rows[5], r)}};
}

/* Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting. */
static void invert(rocks_block *block) {
    double m[6][6];
    memcpy(m, block, sizeof m);
    for (int k = 0; k < 6; k++) {
        double inverse = m[k][k] > 1e-200 ? 1 / m[k][k] : 0;
        m[k][k] = 1;
        for (int j = 0; j < 6; j++) {
            m[k][j] *= inverse;
        }
        for (int i = 0; i < 6; i++) {
            double factor = i == k ? 0 : m[i][k];
            m[i][k] -= factor;
            for (int j = 0; j < 6; j++) {
                m[i][j] -= factor * m[k][j];
            }
        }
    }
    memcpy(block, m, sizeof m);
}

static void invert_block(rocks_formation *f, uint32_t shard) {
    rocks_block block = {0};
    for (uint32_t i = f->info[shard].first_neighbour; i < f->info[shard + 1].first_neighbour; i++) {
        uint32_t link = f->neighbours[i].link;
        int own = f->links.items[link].shards[1] == shard;
        for (int k = 0; k < 6 && rocks_is_intact(f, link); k++) {
            rocks_twist x[2] = {0}, other = {0};
            *(k < 3 ? &x[own].linear : &x[own].angular) = rocks_with(varve_v3(0, 0, 0), k % 3, 1);
            add_response(&f->stress.springs[link], &x[0], &x[1], own ? &other : &block.rows[k],
                         own ? &block.rows[k] : &other);
        }
    }
    invert(&block);
    f->stress.inverses[shard] = block;
}

static rocks_twist weight_of(const rocks_state *rocks, const rocks_formation *f, size_t shard) {
    return (rocks_twist){.linear = varve_scale(rocks->context->gravity,
                                               f->def->density * f->shards.lumps[shard].volume)};
}

/* Links only ever go, so a block that has as many as it had is as it was. */
void rocks_stress_prepare(const rocks_state *rocks, rocks_formation *f) {
    rocks_stress *s = &f->stress;
    s->bearing_count = 0;
    for (uint32_t i = 0; i < f->links.count; i++) {
        const uint32_t *ends = f->links.items[i].shards;
        s->bearing[s->bearing_count] = i;
        s->bearing_count += rocks_is_intact(f, i) && (is_free(f, ends[0]) || is_free(f, ends[1]));
    }
    s->load2 = 0;
    for (uint32_t i = 0; i < f->shards.count; i++) {
        uint32_t degree = 0;
        for (uint32_t k = f->info[i].first_neighbour;
             is_free(f, i) && k < f->info[i + 1].first_neighbour; k++) {
            degree += rocks_is_intact(f, f->neighbours[k].link);
        }
        if (degree == 0) {
            s->inverses[i] = (rocks_block){0};
        } else if (degree != s->degrees[i]) {
            invert_block(f, i);
        }
        s->degrees[i] = degree;
        rocks_twist weight = weight_of(rocks, f, i);
        s->load2 += twist_dot(weight, precondition(&s->inverses[i], weight));
    }
}

/* The last solution is the first guess. */
static void restart(const rocks_state *rocks, rocks_formation *f) {
    rocks_stress *s = &f->stress;
    rocks_stress_prepare(rocks, f);
    for (size_t i = 0; i < f->shards.count; i++) {
        s->x[i] = is_free(f, i) ? s->x[i] : (rocks_twist){0};
    }
    multiply(f, s->x, s->product);
    s->residual2 = 0;
    for (size_t i = 0; i < f->shards.count; i++) {
        s->r[i] = twist_advance(weight_of(rocks, f, i), s->product[i], -1);
        s->p[i] = precondition(&s->inverses[i], s->r[i]);
        s->residual2 += twist_dot(s->r[i], s->p[i]);
    }
    s->iterations = 0;
    s->phase = ROCKS_ITERATING;
}

/* Returns how much it took off the square of the error, in the norm of K. */
static double iterate(rocks_formation *f) {
    rocks_stress *s = &f->stress;
    multiply(f, s->p, s->product);
    double curvature = 0, residual2 = 0;
    for (size_t i = 0; i < f->shards.count; i++) {
        curvature += twist_dot(s->p[i], s->product[i]);
    }
    double alpha = curvature > 0 ? s->residual2 / curvature : 0;
    for (size_t i = 0; curvature > 0 && i < f->shards.count; i++) {
        s->x[i] = twist_advance(s->x[i], s->p[i], alpha);
        s->r[i] = twist_advance(s->r[i], s->product[i], -alpha);
        s->product[i] = precondition(&s->inverses[i], s->r[i]);
        residual2 += twist_dot(s->r[i], s->product[i]);
    }
    double beta = residual2 / s->residual2;
    for (size_t i = 0; curvature > 0 && i < f->shards.count; i++) {
        s->p[i] = twist_advance(s->product[i], s->p[i], beta);
    }
    double gain = alpha * s->residual2;
    s->residual2 = residual2;
    s->iterations++;
    return gain;
}

/* Rounding can keep a very slender rock from converging; its best answer is then taken. */
static bool has_converged(const rocks_formation *f) {
    const rocks_stress *s = &f->stress;
    return !(s->residual2 > CONVERGED * s->load2) || s->iterations > 1000 + 60 * f->shards.count;
}

/* The most tension or shear, which a traction that is linear has at a corner. Pressure is free. */
static double stress_of(const rocks_formation *f, uint32_t link) {
    const rocks_stress *s = &f->stress;
    const rocks_spring *spring = &s->springs[link];
    const uint32_t *ends = f->links.items[link].shards;
    rocks_twist strain = strain_of(spring, &s->x[ends[0]], &s->x[ends[1]]);
    double most2 = 0;
    for (uint32_t i = spring->first_corner; i < spring[1].first_corner; i++) {
        varve_vec3 t = varve_add(strain.linear, varve_cross(strain.angular, s->corners.items[i]));
        double normal = varve_dot(t, spring->normal);
        most2 =
            varve_max(most2, varve_max(normal * fabs(normal), varve_dot(t, t) - normal * normal));
    }
    return sqrt(most2) * spring->stiffness / f->links.items[link].area;
}

static void judge(rocks_state *rocks, rocks_formation *f, bool converged) {
    rocks_stress *s = &f->stress;
    memset(s->of_link, 0, f->links.count * sizeof *s->of_link);
    double worst = 0;
    for (size_t i = 0; i < s->bearing_count; i++) {
        s->of_link[s->bearing[i]] = stress_of(f, s->bearing[i]);
        worst = varve_max(worst, s->of_link[s->bearing[i]]);
    }
    s->phase = converged ? ROCKS_SOLVED : ROCKS_ITERATING;
    s->cracking = !converged;
    rocks_touch(rocks, f);
    /* The worst link may shield others by going first, so those that are only just over wait. */
    double limit = varve_max(f->def->strength, varve_min(0.6 * worst, 2 * f->def->strength));
    for (uint32_t i = 0; i < f->links.count; i++) {
        if (s->of_link[i] > limit) {
            const uint32_t *ends = f->links.items[i].shards;
            varve_vec3 at = varve_add(f->shards.lumps[ends[0]].centre, s->springs[i].arms[0]);
            varve_rocks_snapped row = {(int32_t)i, varve_add(at, f->origin), s->of_link[i]};
            varve_emit(rocks->context, ROCKS_SNAPPED, f->def->id, &row);
            f->broken[i] = s->cracking = true;
            rocks_unsettle(rocks, f);
        }
    }
}

void rocks_bear_weight(rocks_state *rocks, rocks_formation *f) {
    rocks_stress *s = &f->stress;
    if (s->phase == ROCKS_SOLVED || f->def->strength == 0) {
        return;
    }
    if (s->phase != ROCKS_ITERATING) {
        restart(rocks, f);
    }
    size_t allowed = LEAST_ITERATIONS + LINK_VISITS / (s->bearing_count + f->shards.count / 2 + 1);
    double gain = 0, work = 0;
    for (; allowed > 0 && !has_converged(f); allowed--) {
        gain += iterate(f);
        varve_count(rocks->context, ROCKS_COUNT_STRESSED, s->bearing_count);
    }
    for (size_t i = 0; s->cracking && i < f->shards.count; i++) {
        work += twist_dot(s->x[i], weight_of(rocks, f, i));
    }
    if (has_converged(f) || gain < NEARLY * work) {
        judge(rocks, f, has_converged(f));
    }
}
