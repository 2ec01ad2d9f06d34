// Makes elements and spells numbers. Text only ever enters the page as a text node or an attribute.
/// <reference path="page.d.ts" />

/** @typedef {Record<string, string|number|boolean>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node|string)[]} children
 */
function furnish(element, attributes, children = []) {
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, String(value));
    }
    element.append(...children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Node|string)} children
 */
function html(tag, attributes = {}, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {...(Node|string)} children */
function svg(tag, attributes = {}, ...children) {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    return furnish(element, attributes, children);
}

/** @param {string} text @param {string} title @param {() => void} action */
function button(text, title, action) {
    // A long name may break after a full stop.
    const words = text.split(/(?<=\.)/).flatMap((word, i) => i ? [html('wbr'), word] : [word]);
    const element = html('button', {type: 'button', title}, ...words);
    element.onclick = action;
    return element;
}

/**
 * A button in a legend, which turns a line or a layer on and off.
 * @param {string[]} colours
 * @param {string} name
 * @param {() => void} action
 */
function toggle(colours, name, action) {
    const element = button(name, `Show or hide ${name}`, action);
    const stripes = colours.map((colour, i) => `${colour} 0 ${100 * (i + 1) / colours.length}%`);
    element.style.setProperty('--colour', colours[0]);
    element.style.setProperty('--fill', `linear-gradient(90deg, ${stripes})`);
    return furnish(element, {class: 'key', 'data-name': name});
}

/** @param {number} number @param {number} digits */
function spell(number, digits = 7) {
    if (!Number.isFinite(number)) {
        return '\u2013';
    }
    return String(Number.isSafeInteger(number) ? number : Number(number.toPrecision(digits)));
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/**
 * The first index below `count` for which `isPast` holds, or `count`: a binary search.
 * @param {number} count
 * @param {(index: number) => boolean} isPast
 */
function firstIndex(count, isPast) {
    let low = 0;
    while (low < count) {
        const middle = (low + count) >> 1;
        if (isPast(middle)) {
            count = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/**
 * The colour of a line. Past the first eight, hues step by the golden angle, and so never repeat.
 * @param {number} index
 */
function lineColour(index) {
    const first =
        ['#2f74d0', '#e08a00', '#2a9d6f', '#9061d1', '#d1495b', '#17a2b8', '#a0674b', '#7d8793'];
    return first[index] || `hsl(${(index * 137.508 % 360).toFixed(1)} 65% ${38 + index % 3 * 11}%)`;
}
