// What the page shows is held in its address, so that a link, Back and reloading all restore it.
// The first part's keys are bare, as in #frame=337; the second's are as in #frame.2=337.

let settings = new URLSearchParams(location.hash.includes('=') ? location.hash.slice(1) : '');
let addressTimer = 0;

/** @type {View[]} */
const views = [];

function writeAddress() {
    clearTimeout(addressTimer);
    const hash = '#' + settings.toString().replace(/%2C/g, ',');
    if (hash !== (location.hash || '#')) {
        history.pushState(null, '', hash);
    }
}

/** One part's share of the address. */
class View {
    /** @param {HTMLElement} section @param {number} id */
    constructor(section, id) {
        this.section = section;
        this.suffix = id ? `.${id + 1}` : '';
        /** @type {(() => void)[]} */
        this.listeners = [];
        views.push(this);
    }

    /** @param {string} key */
    get(key) {
        return settings.get(key + this.suffix) ?? '';
    }

    /**
     * The `count` finite numbers at a key, or null.
     * @param {string} key
     * @param {number} count
     */
    numbers(key, count) {
        const numbers = this.get(key).split(',').map(parseFloat);
        return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
    }

    /**
     * @param {Record<string, string|number>} changes An empty value removes its key
     * @param {boolean} continuing More follow, as in a drag: together they are one step for Back
     */
    set(changes, continuing = false) {
        for (const [key, value] of Object.entries(changes)) {
            if (value === '') {
                settings.delete(key + this.suffix);
            } else {
                settings.set(key + this.suffix, String(value));
            }
        }
        this.update();
        clearTimeout(addressTimer);
        if (continuing) {
            addressTimer = setTimeout(writeAddress, 300);
        } else {
            writeAddress();
        }
    }

    /**
     * Whether a name is in the list at a key.
     * @param {string} key
     * @param {string} name
     */
    lists(key, name) {
        return this.get(key).split(',').includes(name);
    }

    /**
     * Adds a name to that list, or takes it out.
     * @param {string} key
     * @param {string} name
     */
    flip(key, name) {
        const others = this.get(key).split(',').filter(other => other && other !== name);
        this.set({[key]: (this.lists(key, name) ? others : [...others, name]).join(',')});
    }

    update() {
        this.listeners.forEach(listener => listener());
    }

    reveal() {
        this.section.querySelector('.live')?.scrollIntoView();
        this.section.querySelector('input')?.focus({preventScroll: true});
    }
}

/**
 * A link changes only the keys that it names.
 * @param {MouseEvent} event
 */
function followLink(event) {
    const href = event.target instanceof Element && event.target.closest('a')?.getAttribute('href');
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey) {
        return;
    }
    event.preventDefault();
    const changes = new URLSearchParams(href.slice(1));
    const view = views.find(each => changes.has('frame' + each.suffix));
    if (view === undefined) {
        document.getElementById(href.slice(1))?.scrollIntoView();
        return;
    }
    changes.forEach((value, key) => settings.set(key, value));
    view.set({});
    if (!view.section.querySelector('.live')?.contains(/** @type {Node} */ (event.target)) &&
        event.target instanceof Node && event.target.isConnected) {
        view.reveal();
    }
}

addEventListener('click', followLink);
addEventListener('popstate', () => {
    clearTimeout(addressTimer);
    settings = new URLSearchParams(location.hash.includes('=') ? location.hash.slice(1) : '');
    views.forEach(view => view.update());
});
