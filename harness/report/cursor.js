// The frame cursor of a part, with its slider and buttons.

class Cursor {
    /** @param {View} view @param {number} first @param {number} last @param {number} start */
    constructor(view, first, last, start) {
        this.view = view;
        this.first = first;
        this.last = last;
        this.start = start;
        /** @type {string[]|null} */
        this.titles = null;
        this.slider = html('input', {type: 'range', min: first, max: last, 'aria-label': 'Frame'});
        this.number =
            html('input', {type: 'number', min: first, max: last, 'aria-label': 'Frame number'});
        this.element =
            html('div', {class: 'player'}, this.slider, html('label', {}, 'frame ', this.number));
        this.slider.oninput = () => this.go(this.slider.valueAsNumber, true);
        this.slider.onpointerup = writeAddress;
        this.number.onchange = () => this.go(this.number.valueAsNumber || 0);
        view.listeners.push(() => this.slider.value = this.number.value = String(this.frame));
    }

    get frame() {
        return clamp(Math.round(this.view.numbers('frame', 1)?.[0] ?? this.start), this.first,
                     this.last);
    }

    /** @param {number} frame */
    go(frame, continuing = false) {
        this.view.set({frame: clamp(Math.round(frame), this.first, this.last)}, continuing);
    }

    /**
     * Makes it a cursor on commits, which have names and not numbers.
     * @param {string[]} titles
     */
    setTitles(titles) {
        const title = html('output', {class: 'title'});
        this.titles = titles;
        this.slider.ariaLabel = 'Commit';
        this.element.replaceChildren(this.slider, title);
        this.view.listeners.push(() => title.textContent = this.slider.ariaValueText =
                                     titles[this.frame]);
    }

    /** @param {number} frame */
    title(frame) {
        return this.titles ? this.titles[frame] : `frame ${frame}`;
    }

    /** @param {number} frame */
    link(frame) {
        return html('a', {class: 'frame', href: `#frame${this.view.suffix}=${frame}`},
                    String(frame));
    }

    /**
     * Adds Play, the time, and buttons that jump between moments.
     * @param {number} rate Frames a second
     * @param {() => number[]} moments Frames, ascending
     */
    addTransport(rate, moments) {
        let request = 0;
        const stop = () => {
            cancelAnimationFrame(request);
            request = 0;
            play.textContent = 'Play';
            writeAddress();
        };
        const play = button('Play', 'Play or pause', () => {
            if (request) {
                stop();
                return;
            }
            const from = this.frame < this.last ? this.frame : 0, began = performance.now();
            let shown = this.frame;
            const tick = () => {
                // Whatever else moves the cursor ends the playing.
                const moved = shown !== this.frame;
                shown = Math.min(Math.floor(from + (performance.now() - began) * rate / 1000),
                                 this.last);
                if (!moved) {
                    this.go(shown, true);
                }
                request = requestAnimationFrame(tick);
                if (moved || shown === this.last) {
                    stop();
                }
            };
            play.textContent = 'Pause';
            tick();
        });
        const back =
            button('\u2039', 'The last command, event or failure',
                   () => this.go(moments().filter(frame => frame < this.frame).pop() ?? 0));
        const forth =
            button('\u203a', 'The next command, event or failure',
                   () => this.go(moments().find(frame => frame > this.frame) ?? this.last));
        const time = html('output', {'aria-live': 'off'});
        [back, forth].forEach(each => each.setAttribute('aria-label', each.title));
        this.element.prepend(furnish(play, {class: 'play'}), back, forth);
        this.element.append(time);
        this.view.listeners.push(() => time.textContent = `${(this.frame / rate).toFixed(2)} s`);
    }
}
