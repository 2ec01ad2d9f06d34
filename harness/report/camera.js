// An orbiting camera and a cutting plane, both read from the address:
//   camera  the azimuth, the elevation and the zoom
//   look    nothing for the action, * for the whole scene, an entity's name, or x,y,z,distance
//   cut     an axis and a place along it, as in y,77.2; or none

/** @param {number} azimuth @param {number} elevation */
function cameraAxes(azimuth, elevation) {
    const forward = direction(azimuth, elevation).map(value => -value);
    const right = direction(azimuth + 90, 0);
    return [right, cross(forward, right), forward];
}

/**
 * How far back one must stand to see every corner of a box.
 * @param {Box} box
 * @param {Vector[]} axes
 * @param {number} aspect
 */
function fitDistance(box, axes, aspect) {
    const half = advance(box.slice(3), centreOf(box), -1);
    let distance = 0;
    for (let i = 0; i < 8; i++) {
        const corner = half.map((value, axis) => i >> axis & 1 ? value : -value);
        const [x, y, z] = axes.map(axis => dot(axis, corner));
        distance =
            Math.max(distance, 1.05 * Math.max(Math.abs(x) / aspect, Math.abs(y)) / HALF_VIEW - z);
    }
    return distance || 1;
}

class Orbit {
    /** @param {Cursor} cursor @param {World} world */
    constructor(cursor, world) {
        const {angles, eye, target, whole} = world.scene;
        this.cursor = cursor;
        this.view = cursor.view;
        this.world = world;
        this.aspect = 1.6;
        this.home = angles;
        /** @type {number[]|null} What --camera and --look-at asked for */
        this.fixed = null;
        if (eye || target) {
            const middle = target || centreOf(whole), back = eye && advance(eye, middle, -1);
            const degrees = 180 / Math.PI;
            this.home = back ? [Math.atan2(back[0], back[2]) * degrees, Math.asin(unit(back)[1]) * degrees, angles[2]] : angles;
            this.fixed = [
                ...middle, (back && Math.hypot(...back)) ||
                               fitDistance(whole, cameraAxes(angles[0], angles[1]), this.aspect)
            ];
        }
    }

    get angles() {
        const [azimuth, elevation, zoom] = this.view.numbers('camera', 3) || this.home;
        return [azimuth, clamp(elevation, -90, 90), clamp(zoom, 0.01, 1e4)];
    }

    /** A scene whose action is under a roof starts with the roof off. */
    get cutSetting() {
        const {cut} = this.world.scene;
        return this.view.get('cut') || (cut === undefined ? '' : `y,${cut}`);
    }

    /** An entity is shown with some of its setting, and wherever either run has it. */
    subject() {
        const {world, cursor: {frame}} = this, look = this.view.get('look');
        const between = world.statesAt(0, frame) || world.statesAt(1, frame);
        const action =
            between ? lerp(between.now.focus, between.next.focus, between.t) : world.scene.whole;
        const takes = (/** @type {Item} */ item) =>
            !isScenery(item) && (item.owner === look || Boolean(item.names?.includes(look)));
        const boxes =
            look ? world.scene.runs
                       .flatMap((_, side) => world.things(side, frame, 'shown', takes, null))
                       .filter(thing => thing.name === look)
                       .map(thing => thing.box)
                 : [];
        if (boxes.length === 0) {
            return look === '*' ? union(world.scene.whole, action) : action;
        }
        const box = boxes.reduce(union);
        return grow(box, Math.max(sizeOf(world.scene.whole) / 5 - sizeOf(box), 0) / 3);
    }

    /** The point that it turns about, and its distance at a zoom of 1. */
    pivot() {
        const fixed = this.view.numbers('look', 4) || (this.view.get('look') ? null : this.fixed);
        if (fixed && fixed[3] > 0) {
            return fixed;
        }
        const box = this.subject();
        return [
            ...centreOf(box), fitDistance(box, cameraAxes(this.home[0], this.home[1]), this.aspect)
        ];
    }

    /** @returns {Camera} */
    camera() {
        const [azimuth, elevation, zoom] = this.angles, pivot = this.pivot();
        const axes = cameraAxes(azimuth, elevation), distance = pivot[3] / zoom;
        return {eye: advance(pivot.slice(0, 3), axes[2], -distance), axes, distance, azimuth};
    }

    /**
     * The side that is cut away is the camera's.
     * @param {Camera} camera
     * @returns {Cut|null}
     */
    cut(camera) {
        const [name, text] = this.cutSetting.split(','), place = parseFloat(text);
        const axis = ['x', 'y', 'z'].indexOf(name), sign = camera.axes[2][axis] > 0 ? -1 : 1;
        return axis >= 0 && Number.isFinite(place)
                   ? {normal: UNTURNED[axis].map(value => value * sign), offset: place * sign}
                   : null;
    }

    /** @param {number} round Degrees @param {number} up @param {number} closer A factor */
    turn(round, up, closer) {
        const [azimuth, elevation, zoom] = this.angles;
        const angles = [(azimuth + round) % 360, clamp(elevation + up, -90, 90), zoom * closer];
        this.view.set({camera: angles.map(value => spell(value, 4)).join(',')}, true);
    }

    /**
     * By fractions of the picture's height.
     * @param {number} right
     * @param {number} down
     */
    pan(right, down) {
        const {axes, distance} = this.camera(), pivot = this.pivot(),
                     reach = 2 * HALF_VIEW * distance;
        const moved =
            advance(advance(pivot.slice(0, 3), axes[0], right * reach), axes[1], down * reach);
        this.view.set({look: [...moved, pivot[3]].map(value => Number(value.toFixed(4))).join(',')},
                      true);
    }
}
