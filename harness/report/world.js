// What there is to draw in any frame. Arrays are those of the last kept state, and shapes move on
// from there.

const SHAPE_WIDTH = 17;
const UNTURNED = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

/** @param {Item} item */
function layerOf(item) {
    return `${item.subsystem}.${item.array}`;
}

/** @param {Item} item */
function isScenery(item) {
    return item.part !== '' && item.owner === item.subsystem;
}

/**
 * A body may have several shapes, which are told apart by their order.
 * @param {string[]} names
 */
function numbered(names) {
    let ordinal = 0;
    return names.map((name, i) => `${name} ${ordinal = name === names[i - 1] ? ordinal + 1 : 0}`);
}

class World {
    /** @param {Scene} scene @param {Map<string, (Series|null)[]>} metrics */
    constructor(scene, metrics) {
        this.scene = scene;
        this.metrics = metrics;
        /** @type {Map<string, Mesh>} */
        this.meshes = new Map();
        this.cachedPoints = 0;
    }

    /**
     * The states round a frame, and how far it is from one to the other. Null if there is none.
     * @param {number} side
     * @param {number} frame
     */
    statesAt(side, frame) {
        const states = this.scene.runs[side];
        const index = Math.max(firstIndex(states.length, i => states[i].frame > frame) - 1, 0);
        const now = states[index], next = states[index + 1] || now;
        return now ? {
            now,
            next,
            t: clamp((frame - now.frame) / (next.frame - now.frame || Infinity), 0, 1)
        }
                   : null;
    }

    /**
     * Meshes are kept up to a limit, and the least recently used goes first.
     * @param {string} key
     * @param {() => Mesh} make
     */
    cached(key, make) {
        const mesh = this.meshes.get(key) || make();
        this.cachedPoints += this.meshes.delete(key) ? 0 : mesh.points.length;
        this.meshes.set(key, mesh);
        for (const [oldKey, old] of this.cachedPoints > 2e7 ? this.meshes : []) {
            if (this.cachedPoints > 1.5e7) {
                this.meshes.delete(oldKey);
                this.cachedPoints -= old.points.length;
            }
        }
        return mesh;
    }

    /**
     * Where an entity's own metrics put it, or null.
     * @param {string} name
     * @param {number} side
     * @param {number} frame
     */
    track(name, side, frame) {
        const point = ['x', 'y', 'z'].map(axis => {
            const series = this.metrics.get(`${name}.${axis}`)?.[side];
            return series?.exact ? series.at(Math.min(frame, series.last)) : NaN;
        });
        // The metrics of an entity that is not there read 0.
        return point.every(Number.isFinite) && point.some(Boolean) ? point : null;
    }

    /**
     * A shape goes straight from one state to the next. If it has metrics of its position, they
     * bend that path into the one that it took.
     * @param {ShapeItem} item
     * @param {number} side
     * @param {number} frame
     * @param {{now: State, next: State, t: number}} between
     * @returns {Thing[]}
     */
    placeShapes(item, side, frame, {now, next, t}) {
        const rows = unpack(Float64Array, item.bytes), names = item.names || [];
        const later = next.shown.map(i => this.scene.items[i])
                          .find(other => other.owner === item.owner && other.array === item.array &&
                                         other.part === item.part) ||
                      item;
        const laterRows = unpack(Float64Array, later.bytes);
        const laterIndex = new Map(numbered(later.names || []).map((key, i) => [key, i]));
        const keys = numbered(names);
        return names.map((name, i) => {
            const twin = (name                         ? laterIndex.get(keys[i])
                          : later.count === item.count ? i
                                                       : -1) ??
                         -1;
            const from = [...rows.subarray(i * SHAPE_WIDTH, (i + 1) * SHAPE_WIDTH)];
            const row = twin < 0 ? from
                                 : lerp(from, [...laterRows.subarray(twin * SHAPE_WIDTH,
                                                                     (twin + 1) * SHAPE_WIDTH)],
                                        t);
            let origin = row.slice(0, 3);
            const [start, here, end] = [now.frame, frame, twin < 0 ? now.frame : next.frame].map(
                at => frame > now.frame ? this.track(name, side, at) : null);
            if (start && here && end) {
                origin = advance(origin, advance(here, lerp(start, end, t), -1), 1);
            }
            // Gram-Schmidt makes the blend of two rotations a rotation again.
            const x = unit(row.slice(3, 6)), z = unit(cross(x, row.slice(6, 9)));
            const axes = t > 0 && dot(z, z) > 0 ? [x, cross(z, x), z]
                                                : [3, 6, 9].map(at => from.slice(at, at + 3));
            const half = from.slice(12, 15), radius = from[15];
            const steps = radius > 0 ? (item.count > 2000 ? 1 : item.count > 200 ? 2 : 6) : 1;
            const mesh =
                this.cached(`${half} ${radius} ${steps}`, () => meshShape(half, radius, steps));
            const box = grow([...origin, ...origin], Math.hypot(...half) + radius);
            return {
                mesh,
                from: 0,
                to: mesh.colours.length,
                origin,
                axes,
                colour: from[16],
                name: name || item.owner,
                item,
                box
            };
        });
    }

    /**
     * Pieces that have a name are carried along its path, without turning.
     * @param {PieceItem} item
     * @param {number} side
     * @param {number} frame
     * @param {number} since
     * @returns {Thing[]}
     */
    placePieces(item, side, frame, since) {
        const mesh = {
            corners: item.corners,
            closed: item.closed,
            points: unpack(Float32Array, item.bytes),
            colours: unpack(Uint32Array, item.colours)
        };
        const starts = unpack(Uint32Array, item.named);
        return (item.names || ['']).map((name, i) => {
            const from = starts[i] ?? 0, to = starts[i + 1] ?? item.count;
            const start = this.track(name, side, since), here = this.track(name, side, frame);
            const origin =
                start && here ? advance(item.origin, advance(here, start, -1), 1) : item.origin;
            const box =
                name
                    ? boundsOf(mesh.points.subarray(3 * item.corners * from, 3 * item.corners * to))
                          .map((value, axis) => value + origin[axis % 3])
                    : item.box;
            return {
                mesh,
                from,
                to,
                origin,
                axes: UNTURNED,
                colour: -1,
                name: name || item.owner,
                item,
                box
            };
        });
    }

    /**
     * @param {number} side
     * @param {number} frame
     * @param {'shown'|'marks'} list
     * @param {(item: Item) => boolean} takes
     * @param {Cut|null} cut
     * @returns {Thing[]}
     */
    things(side, frame, list, takes, cut) {
        const between = this.statesAt(side, frame);
        return !between ? [] : between.now[list].flatMap(index => {
            const item = this.scene.items[index];
            if (!takes(item)) {
                return [];
            }
            if (item.kind !== 'voxels') {
                return item.kind === 'shapes'
                           ? this.placeShapes(item, side, frame, between)
                           : this.placePieces(item, side, frame, between.now.frame);
            }
            const mesh =
                this.cached(`${index} ${cut?.normal} ${cut?.offset}`, () => meshVoxels(item, cut));
            return [{
                mesh,
                from: 0,
                to: mesh.colours.length,
                origin: item.origin,
                axes: item.axes,
                colour: -1,
                name: item.owner,
                item,
                box: item.box
            }];
        });
    }

    /**
     * What differs from the other run. One block of terrain changes merged faces far round it, so
     * where a chunk's cells are marked its mesh is not.
     * @param {number} side
     * @param {number} frame
     * @param {Cut|null} cut
     */
    marks(side, frame, cut) {
        const items = (this.statesAt(side, frame)?.now.marks || []).map(i => this.scene.items[i]);
        const byCells =
            new Set(items.filter(item => item.kind === 'voxels').map(item => item.part));
        const takes = (/** @type {Item} */ item) =>
            item.kind === 'voxels' || !isScenery(item) || !byCells.has(item.part);
        return this.things(side, frame, 'marks', takes, cut);
    }

    /** Each layer's name, with the colours that it has most often. */
    layers() {
        /** @type {Map<string, Map<number, number>>} */
        const layers = new Map();
        for (const index of new Set(this.scene.runs.flat().flatMap(state => state.shown))) {
            const item = this.scene.items[index], counts = layers.get(layerOf(item)) || new Map();
            const colours = item.kind === 'voxels' ? item.palette.filter(Boolean)
                            : item.kind === 'pieces'
                                ? unpack(Uint32Array, item.colours).subarray(-100)
                                : unpack(Float64Array, item.bytes)
                                      .subarray(0, 100 * SHAPE_WIDTH)
                                      .filter((_, i) => i % SHAPE_WIDTH === 16);
            for (const colour of colours) {
                counts.set(colour, (counts.get(colour) || 0) + 1);
            }
            layers.set(layerOf(item), counts);
        }
        return [...layers.keys()].sort().map(name => {
            const commonest = [...layers.get(name) || []].sort((a, b) => b[1] - a[1]).slice(0, 3);
            return {
                name,
                colours: commonest.map(([colour]) => '#' + colour.toString(16).padStart(6, '0'))
            };
        });
    }
}
