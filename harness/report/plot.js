// Lines against frames, with the cursor through them. Names and values stand in a legend below, so
// that no label lies on another.

/** @typedef {{name: string, series: Series, colour: string, off?: boolean}} Line */
/** @typedef {{name: string, value: number, colour: string, line?: string}} Level */
/** @typedef {{frame: number, kind: string, title: string}} Moment */

/**
 * 1, 2 or 5 times a power of ten, that cuts a range into at most `steps`.
 * @param {number} range
 * @param {number} steps
 */
function roundStep(range, steps) {
    const power = 10 ** Math.floor(Math.log10(range / steps)), rest = range / steps / power;
    return power * (rest <= 1 ? 1 : rest <= 2 ? 2 : rest <= 5 ? 5 : 10);
}

/**
 * An SVG path, with at most four points to a pixel's column: its first, extremes and last (M4).
 * @param {Series} series
 * @param {(frame: number) => number} xOf
 * @param {(value: number) => number} yOf
 */
function pathOf(series, xOf, yOf) {
    const {frames, values} = series;
    let path = '', pen = 'M';
    for (let i = 0, end = 0; i < frames.length; i = end) {
        const x = xOf(frames[i]);
        let low = values[i], high = low;
        for (end = i + 1;
             end < frames.length && xOf(frames[end]) - x < 1 && Number.isFinite(values[end] + low);
             end++) {
            low = Math.min(low, values[end]);
            high = Math.max(high, values[end]);
        }
        if (!Number.isFinite(low)) {
            pen = 'M';
            continue;
        }
        const ys = (end - i > 1 ? [values[i], low, high, values[end - 1]] : [
                       low
                   ]).map(value => yOf(value).toFixed(1));
        const until = series.exact ? (frames[end] ?? series.last + 1) - 1 : frames[end - 1];
        path += `${pen}${x.toFixed(1)} ${ys.join('V')}H${xOf(until).toFixed(1)}`;
        pen = 'L';
    }
    return path;
}

class Plot {
    /** @param {Cursor} cursor @param {number} height */
    constructor(cursor, height) {
        this.cursor = cursor;
        this.height = height;
        this.picture = svg('svg', {class: 'plot', height, role: 'img'});
        this.legend = html('div', {class: 'legend'});
        this.element = html('figure', {}, this.picture, this.legend);
        this.needle = svg('path', {class: 'cursor', d: `M0 0V${height - 20}`});
        /**
         * @type {{lines: Line[], levels: Level[], moments: Moment[], unit: string, digits?: number,
         *     fromZero?: boolean}}
         */
        this.content = {lines: [], levels: [], moments: [], unit: ''};
        /** @type {HTMLElement[]} */
        this.keys = [];
        /** @type {HTMLElement[]} */
        this.notes = [];
        this.drawn = '';
        this.left = this.width = 0;
        this.picture.onpointerdown = this.picture.onpointermove = event => this.drag(event);
        this.picture.onpointerup = writeAddress;
        new ResizeObserver(() => this.update()).observe(this.element);
        cursor.view.listeners.push(() => this.update());
    }

    /** @param {PointerEvent} event */
    drag(event) {
        if (event.buttons === 1) {
            const {first, last} = this.cursor;
            const x = event.clientX - this.picture.getBoundingClientRect().left;
            this.picture.setPointerCapture(event.pointerId);
            this.cursor.go(
                first + (x - this.left) / (this.xOf(last) - this.left || 1) * (last - first), true);
        }
    }

    /** @param {number} frame */
    xOf(frame) {
        const {first, last} = this.cursor;
        return this.left +
               (this.width - 16 - this.left) * (frame - first) / Math.max(last - first, 1);
    }

    /** @param {string} label @param {Plot['content']} content */
    show(label, content) {
        this.content = content;
        this.drawn = '';
        this.picture.setAttribute('aria-label', label);
        this.keys = content.lines.map(
            line => furnish(
                toggle([line.colour], line.name, () => this.cursor.view.flip('lines', line.name)),
                {}, [' ', html('b')]));
        this.notes = content.levels.map(
            level => html('span', {class: 'key level', style: `--colour:${level.colour}`}));
        const rest = this.keys.filter((_, i) => content.lines[i].off);
        const folded =
            html('details', {}, html('summary', {}, `${rest.length} more lines`), ...rest);
        this.legend.replaceChildren(...this.keys.filter(key => !rest.includes(key)), ...this.notes,
                                    ...rest.length ? [folded] : []);
        this.update();
    }

    /**
     * `lines` in the address lists those that are not as they start.
     * @param {Line} line
     */
    isShown(line) {
        return this.cursor.view.lists('lines', line.name) === Boolean(line.off);
    }

    update() {
        const frame = this.cursor.frame, {lines, unit} = this.content;
        const wanted = `${this.element.clientWidth} ${this.cursor.view.get('lines')}`;
        if (wanted !== this.drawn && this.element.clientWidth > 0) {
            this.drawn = wanted;
            this.width = this.element.clientWidth;
            this.draw();
        }
        this.needle.setAttribute('transform', `translate(${this.xOf(frame).toFixed(1)})`);
        lines.forEach((line, i) => {
            this.keys[i].ariaPressed = String(this.isShown(line));
            /** @type {Element} */ (this.keys[i].lastChild).textContent =
                `${line.series.read(frame, this.content.digits, at => this.cursor.title(at))} ${
                    unit}`
                    .trim();
        });
    }

    /**
     * The range of the lines and the levels. A budget that would flatten the times is left out.
     * @param {Line[]} lines
     * @param {Level[]} levels
     */
    range(lines, levels) {
        let least =
            Math.min(this.content.fromZero ? 0 : Infinity, ...lines.map(line => line.series.least));
        let most = Math.max(...lines.map(line => line.series.most));
        if (!(most > least)) {
            const middle = Number.isFinite(least) ? least : 0,
                  half = Math.max(Math.abs(middle) / 100, 1);
            [least, most] = [middle - half, middle + half];
        }
        const reach = this.content.fromZero ? (most - least) / 2 : Infinity;
        const near = levels.map(level => level.value)
                         .filter(value => value >= least - reach && value <= most + reach);
        least = Math.min(least, ...near);
        most = Math.max(most, ...near);
        return [least, most];
    }

    draw() {
        const lines = this.content.lines.filter(line => this.isShown(line));
        const levels = this.content.levels.filter(
            level => !level.line || lines.some(line => line.name === level.line));
        const [least, most] = this.range(lines, levels), base = this.height - 20;
        // Halved first, so that the range of two huge values cannot overflow.
        const yOf = (/** @type {number} */ value) =>
            base - 3 - (base - 13) * (value / 2 - least / 2) / (most / 2 - least / 2);
        const step = roundStep(most / 2 - least / 2, Math.max(base / 60, 2.5)), ticks = [];
        const digits = clamp(Math.ceil(Math.log10(Math.max(-least, most) / step)) + 1, 1, 17);
        for (let i = Math.ceil(least / step); i * step <= most && ticks.length < 12; i++) {
            ticks.push({y: yOf(i * step), text: spell(i * step, digits)});
        }
        this.left = 12 + 7.5 * Math.max(2, ...ticks.map(tick => tick.text.length));
        const across = (/** @type {number} */ y) =>
            `M${this.left} ${y.toFixed(1)}H${this.width - 16}`;
        const parts = ticks.flatMap(
            tick => [svg('path', {class: 'rule', d: across(tick.y)}),
                     svg('text', {class: 'end', x: this.left - 6, y: tick.y + 4}, tick.text)]);
        const {first, last, titles} = this.cursor;
        const frameStep = Math.max(
            roundStep(Math.max(last - first, 1), (this.width - this.left) / (titles ? 110 : 70)),
            1);
        for (let frame = Math.ceil(first / frameStep) * frameStep; frame <= last;
             frame += frameStep) {
            const text = titles ? titles[frame].replace(/^([0-9a-f]{7}).*/s, '$1').slice(-12)
                                : String(frame);
            const anchor = this.xOf(frame) > this.width - 4 * text.length ? 'end' : 'middle';
            parts.push(svg('text', {class: anchor, x: this.xOf(frame), y: this.height - 3}, text));
        }
        for (const {frame, kind, title} of this.content.moments) {
            parts.push(svg('path', {
                class: `moment ${kind}`,
                d: `M${this.xOf(frame).toFixed(1)} ${kind === 'command' ? base - 7 : 4}V${base + 2}`
            },
                           svg('title', {}, `${title}: ${this.cursor.title(frame)}`)));
        }
        this.content.levels.forEach((level, i) => {
            const fits = level.value >= least && level.value <= most;
            this.notes[i].hidden = !levels.includes(level);
            this.notes[i].textContent = level.name + (fits                 ? ''
                                                      : level.value > most ? ' (above the plot)'
                                                                           : ' (below the plot)');
            if (fits && levels.includes(level)) {
                parts.push(svg(
                    'path', {class: 'level', stroke: level.colour, d: across(yOf(level.value))}));
            }
        });
        // The first line is the widest, so that it shows round any that lies on it.
        lines.forEach((line, i) => parts.push(svg('path', {
            class: i === 0 && lines.length > 1 && !titles ? 'line under' : 'line',
            stroke: line.colour,
            'data-name': line.name,
            d: pathOf(line.series, frame => this.xOf(frame), yOf)
        })));
        this.picture.replaceChildren(...parts, this.needle);
    }
}
