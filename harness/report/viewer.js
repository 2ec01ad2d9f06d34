// The world in 3D: a canvas for each run, all through one camera, with the tools below them.

const MOST_X_RAYED = 8;

/** One run's canvas. It draws coarsely while things move, and finely once they rest. */
class Pane {
    /** @param {string} label @param {number} side @param {boolean} paired */
    constructor(label, side, paired) {
        this.canvas = html('canvas', {
            tabindex: 0,
            role: 'img',
            'aria-label': `The world of ${
                label}. Arrows turn it, with Shift they move it, plus and minus zoom, and Enter names what is in the middle.`
        });
        this.note = html('span');
        const name =
            paired ? [html('b', {class: `side-${side}`}, 'AB'[side]), ` ${label} \u00b7 `] : [];
        this.element = html('figure', {}, this.canvas, html('figcaption', {}, ...name, this.note));
        /** @type {Raster|null} */
        this.raster = null;
        /** @type {Thing[]} */
        this.things = [];
    }

    /**
     * @param {Element} like All panes take one's size, so that they agree to the sample
     * @param {number} scale Samples to a CSS pixel
     */
    resize(like, scale) {
        const width = Math.max(Math.round(like.clientWidth * scale), 1),
              height = Math.max(Math.round(like.clientHeight * scale), 1);
        if (!this.raster || this.raster.width !== width || this.raster.height !== height) {
            this.raster = new Raster(width, height, scale);
            this.canvas.width = width;
            this.canvas.height = height;
        }
        return this.raster;
    }

    /** @param {Raster} raster @param {string} picked @param {Vector|undefined} ringed */
    paint(raster, picked, ringed) {
        const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
        const image = context.createImageData(raster.width, raster.height);
        const sky = (getComputedStyle(this.canvas).backgroundColor.match(/\d+/g) || []).map(Number);
        raster.shade(image, sky, flagsOf(this.things, picked));
        context.putImageData(image, 0, 0);
        const [x, y, nearness] = ringed ? raster.project(ringed) : [0, 0, 0];
        for (const [colour, width] of nearness > 0 ? Object.entries({black: 4, white: 2}) : []) {
            context.strokeStyle = colour;
            context.lineWidth = width * raster.scale;
            context.beginPath();
            context.arc(x, y, 9 * raster.scale, 0, 2 * Math.PI);
            context.stroke();
        }
    }

    /**
     * What is at a place on the canvas, or else nearest to it within a few pixels.
     * @param {number} x In CSS pixels
     * @param {number} y
     */
    pick(x, y) {
        const raster = this.raster;
        for (const [dx, dy] of [[0, 0], [2, 0], [-2, 0], [0, 2], [0, -2]]) {
            if (raster) {
                const column = clamp(Math.floor((x + dx) * raster.scale), 0, raster.width - 1);
                const row = clamp(Math.floor((y + dy) * raster.scale), 0, raster.height - 1);
                const thing = this.things[raster.things[row * raster.width + column] - 1];
                if (thing) {
                    return {thing, point: raster.unproject(column, row)};
                }
            }
        }
        return null;
    }
}

class Viewer {
    /** @param {Cursor} cursor @param {RunsPart} part @param {World} world */
    constructor(cursor, part, world) {
        this.cursor = cursor;
        this.view = cursor.view;
        this.part = part;
        this.world = world;
        this.orbit = new Orbit(cursor, world);
        this.panes =
            part.labels.map((label, side) => new Pane(label, side, part.labels.length > 1));
        this.named = html(
            'p', {class: 'named dim', 'aria-live': 'polite'},
            'Drag to turn, Shift-drag to move, scroll or pinch to zoom, and click to name something.');
        this.element =
            html('div', {class: 'viewer'},
                 html('div', {class: 'pictures'}, ...this.panes.map(pane => pane.element)),
                 this.makeTools(), this.makeLegend(), this.named);
        this.request = this.timer = 0;
        this.coarse = 1;
        this.drawn = '';
        this.panes.forEach(pane => this.listen(pane));
        this.view.listeners.push(() => this.invalidate());
        new ResizeObserver(() => this.invalidate()).observe(this.element);
        matchMedia('(prefers-color-scheme: dark)').onchange = () => this.draw(1);
    }

    makeTools() {
        const {view, orbit} = this;
        const look = html('select', {'aria-label': 'What the camera follows'});
        const axis =
            html('select', {'aria-label': 'Cutting plane'},
                 ...['', 'x', 'y', 'z'].map(
                     value => html('option', {value}, value ? `Cut across ${value}` : 'No cut')));
        const place = html('input', {type: 'range', step: 'any', 'aria-label': 'Where to cut'}),
              metres = html('output');
        const items = this.world.scene.items.filter(item => !isScenery(item));
        const names = [...new Set(items.flatMap(item => item.names?.some(Boolean) ? item.names
                                                                                  : [item.owner]))]
                          .filter(Boolean)
                          .sort()
                          .slice(0, 300);
        const other = html('option');
        look.append(html('option', {value: ''}, 'Follow the action'),
                    html('option', {value: '*'}, 'The whole scene'),
                    ...names.map(value => html('option', {value}, `Follow ${value}`)), other);
        look.onchange = () => view.set({look: look.value});
        axis.onchange = () => view.set({
            cut: axis.value
                     ? `${axis.value},${Number(orbit.pivot()[axis.selectedIndex - 1].toFixed(3))}`
                     : 'none'
        });
        place.oninput = () =>
            view.set({cut: `${axis.value},${Number(place.valueAsNumber.toFixed(3))}`}, true);
        view.listeners.push(() => {
            const [name, at] = orbit.cutSetting.split(','), looking = view.get('look');
            other.hidden = !view.numbers('look', 4);
            other.value = other.hidden ? '?' : looking;
            other.textContent = 'A fixed place';
            look.value = looking;
            look.selectedIndex = Math.max(look.selectedIndex, 0);
            axis.value = name;
            axis.selectedIndex = Math.max(axis.selectedIndex, 0);
            place.hidden = metres.hidden = !axis.value;
            if (axis.value && document.activeElement !== place) {
                const box = orbit.subject(), index = axis.selectedIndex - 1;
                place.min = String(Math.min(box[index], parseFloat(at)));
                place.max = String(Math.max(box[index + 3], parseFloat(at)));
                place.value = at;
            }
            metres.textContent = `${spell(parseFloat(at))} m`;
        });
        return html('div', {class: 'tools'}, look,
                    button('+', 'Zoom in', () => orbit.turn(0, 0, 1.3)),
                    button('\u2212', 'Zoom out', () => orbit.turn(0, 0, 1 / 1.3)),
                    button('Reset', 'Put the camera and the cut back',
                           () => view.set({camera: '', look: '', cut: '', pick: ''})),
                    axis, place, metres);
    }

    makeLegend() {
        const layers = [...this.world.layers(), {name: 'x-ray', colours: [`rgb(${X_RAY_COLOUR})`]}];
        if (this.part.parting !== undefined) {
            layers.unshift({name: 'differences', colours: [`rgb(${MARK_COLOUR})`]});
        }
        const keys = layers.map(({name, colours}) => {
            const key = toggle(colours, name, () => this.view.flip('hide', name));
            this.view.listeners.push(() => key.ariaPressed =
                                         String(!this.view.lists('hide', name)));
            return key;
        });
        return html('div', {class: 'legend layers'}, ...keys);
    }

    /** @param {Pane} pane */
    listen(pane) {
        const {canvas} = pane, {orbit} = this;
        /** @type {Map<number, PointerEvent>} */
        const held = new Map();
        let travel = 0;
        canvas.oncontextmenu = event => event.preventDefault();
        canvas.onpointerdown = event => {
            canvas.setPointerCapture(event.pointerId);
            travel = held.size ? Infinity : 0;
            held.set(event.pointerId, event);
        };
        canvas.onpointermove = event => {
            const last = held.get(event.pointerId),
                  other = [...held.values()].find(each => each !== last);
            const dx = event.clientX - (last?.clientX ?? 0),
                  dy = event.clientY - (last?.clientY ?? 0);
            if (!last || (travel = Math.max(travel, Math.hypot(dx, dy))) < 4) {
                return;
            }
            held.set(event.pointerId, event);
            if (other) {
                const apart = (/** @type {PointerEvent} */ each) =>
                    Math.hypot(each.clientX - other.clientX, each.clientY - other.clientY) || 1;
                orbit.turn(0, 0, apart(event) / apart(last));
                orbit.pan(-dx / 2 / canvas.clientHeight, -dy / 2 / canvas.clientHeight);
            } else if (event.shiftKey || event.buttons > 1) {
                orbit.pan(-dx / canvas.clientHeight, -dy / canvas.clientHeight);
            } else {
                orbit.turn(-0.4 * dx, 0.4 * dy, 1);
            }
        };
        canvas.onpointercancel = event => held.delete(event.pointerId);
        canvas.onpointerup = event => {
            if (held.delete(event.pointerId) && travel < 4) {
                this.name(pane, event.offsetX, event.offsetY);
            }
            writeAddress();
        };
        canvas.addEventListener('wheel', event => {
            event.preventDefault();
            orbit.turn(
                0, 0, Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 500));
        }, {passive: false});
        canvas.onkeydown = event => this.press(pane, event);
    }

    /** @param {Pane} pane @param {KeyboardEvent} event */
    press(pane, event) {
        /** @type {Record<string, number[]>} Right, down and closer */
        const moves = {
            ArrowLeft: [-1, 0, 0],
            ArrowRight: [1, 0, 0],
            ArrowUp: [0, -1, 0],
            ArrowDown: [0, 1, 0],
            '+': [0, 0, 1],
            '=': [0, 0, 1],
            '-': [0, 0, -1]
        };
        const move = event.altKey || event.ctrlKey || event.metaKey ? undefined : moves[event.key];
        if (event.key === 'Enter') {
            this.name(pane, pane.canvas.clientWidth / 2, pane.canvas.clientHeight / 2);
        } else if (move) {
            event.preventDefault();
            if (event.shiftKey && !move[2]) {
                this.orbit.pan(move[0] / 10, move[1] / 10);
            } else {
                this.orbit.turn(10 * move[0], -10 * move[1], 1.3 ** move[2]);
            }
        }
    }

    /** @param {Pane} pane @param {number} x @param {number} y */
    name(pane, x, y) {
        const found = pane.pick(x, y);
        this.named.className = 'named';
        if (found) {
            const {thing: {name, item}, point} = found;
            this.named.replaceChildren(html('b', {}, name),
                                       ` ${layerOf(item)} ${item.part} at (${
                                           point.map(value => value.toFixed(2)).join(', ')})`);
        } else {
            this.named.replaceChildren('Nothing is there.');
        }
        this.view.set({pick: found ? found.thing.name : ''});
    }

    invalidate() {
        const keys = ['camera', 'look', 'cut', 'hide', 'pick'].map(key => this.view.get(key));
        const wanted = [this.cursor.frame, this.element.clientWidth, ...keys].join(' ');
        if (wanted === this.drawn) {
            return;
        }
        const first = !this.drawn;
        this.drawn = wanted;
        this.element.setAttribute('aria-busy', 'true');
        clearTimeout(this.timer);
        const refine = () => {
            const area = this.panes.length * this.panes[0].canvas.clientWidth *
                         this.panes[0].canvas.clientHeight;
            this.draw(clamp(Math.sqrt(1.6e6 / area), 1, 2));
            this.element.setAttribute('aria-busy', 'false');
        };
        const sketch = () => {
            const began = performance.now();
            this.request = 0;
            this.draw(this.coarse);
            const took = performance.now() - began;
            this.coarse = clamp(this.coarse + (took > 50 ? -0.125 : took < 20 ? 0.125 : 0), 0.5, 1);
            this.timer = setTimeout(refine, 150);
        };
        if (first) {
            sketch();
        } else {
            this.request = this.request || requestAnimationFrame(sketch);
        }
    }

    /** @param {number} scale */
    draw(scale) {
        const {world, view, part, cursor: {frame}} = this, canvas = this.panes[0].canvas;
        this.orbit.aspect = canvas.clientWidth / canvas.clientHeight || 1;
        const camera = this.orbit.camera(), cut = this.orbit.cut(camera);
        const takes = (/** @type {Item} */ item) => !view.lists('hide', layerOf(item));
        const marking = !view.lists('hide', 'differences') && frame >= (part.parting ?? Infinity);
        const sought = view.lists('hide', 'x-ray') ? [] : this.sought();
        this.panes.forEach((pane, side) => {
            const raster = pane.resize(canvas, scale);
            pane.things = world.things(side, frame, 'shown', takes, cut);
            raster.draw(camera, pane.things, marking ? world.marks(side, frame, cut) : [], sought,
                        cut);
            pane.paint(raster, view.get('pick'), marking ? world.scene.firstCell : undefined);
            pane.note.textContent = this.describe(side, frame);
        });
    }

    /**
     * The entities that the reader is looking for: the named, the followed and those that failed.
     */
    sought() {
        const failed = this.part.failures.map(failure => failure.subject.split('.')[0]);
        const names = new Set([this.view.get('pick'), this.view.get('look'), ...failed]);
        return [...names].filter(Boolean).slice(0, MOST_X_RAYED);
    }

    /** @param {number} side @param {number} frame */
    describe(side, frame) {
        const state = this.world.statesAt(side, frame)?.now;
        /** @type {Map<string, number>} */
        const counts = new Map();
        for (const item of state?.marks.map(i => this.world.scene.items[i]) || []) {
            const what =
                `${item.kind === 'voxels' ? 'cells' : item.kind} of ${item.owner}.${item.array}`;
            counts.set(what, (counts.get(what) || 0) + item.count);
        }
        const marks = [...counts].slice(0, 3).map(([what, count]) => `${count} ${what}`).join(', ');
        const end = this.part.ends[side];
        const age = !state        ? 'no state is kept'
                    : frame > end ? `ended at frame ${end}`
                    : state.frame === frame
                        ? `frame ${frame}`
                        : `frame ${frame} for bodies, and ${state.frame} for the rest`;
        return age + (marks ? ` \u00b7 ${marks}${counts.size > 3 ? ' and more' : ''} differ` : '');
    }
}
