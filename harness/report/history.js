// Each timer and counter over the commits, with a line for each machine. The cursor is on a commit.

const FIRST_PLOTS = 60;

/** @param {Cursor} cursor @param {string} name @param {HistoryLine[]} own One for each machine */
function plotHistory(cursor, name, own) {
    const plot = new Plot(cursor, 150), {unit} = own[0];
    const lines = own.map(({machine, series}) => ({
                              name: `machine ${machine + 1}`,
                              series: new Series(series),
                              colour: lineColour(machine)
                          }));
    const moments = own.flatMap(
        ({machine, shifts}) => shifts.map(
            frame => ({frame, kind: 'failure', title: `A shift on machine ${machine + 1}`})));
    plot.show(`${name} by commit`, {lines, levels: [], moments, unit, digits: unit ? 4 : 7});
    return html('div', {'data-name': name}, html('h3', {class: moments.length ? 'warn' : ''}, name),
                plot.element);
}

/** @param {View} view @param {HistoryPart} part */
function showHistory(view, part) {
    /** @type {Map<string, HistoryLine[]>} */
    const groups = new Map();
    for (const line of /** @type {HistoryLine[]} */ (unpackJson(part.lines))) {
        groups.set(line.name, [...groups.get(line.name) || [], line]);
    }
    const last = part.titles.length - 1, cursor = new Cursor(view, 0, last, last);
    const filter = html(
        'input', {type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter the plots'});
    const grid = html('div', {class: 'plots'}),
          more = button('', 'Draw more plots', () => list(most *= 4));
    /** @type {Map<string, HTMLElement>} */
    const made = new Map();
    let most = FIRST_PLOTS, asked = '?';
    // The one that the address names comes first, then those that shifted, then whole frames.
    const rank = (/** @type {string} */ name) =>
        name === asked                                       ? 0
        : groups.get(name)?.some(line => line.shifts.length) ? 1
        : name.endsWith('/frame')                            ? 2
                                                             : 3;
    const list = (/** @type {number} */ count) => {
        const names = [...groups.keys()].filter(
            name => name === asked || name.toLowerCase().includes(filter.value.toLowerCase()));
        grid.replaceChildren(
            ...names.sort((a, b) => rank(a) - rank(b)).slice(0, count).map(name => {
                const element = made.get(name) || plotHistory(cursor, name, groups.get(name) || []);
                made.set(name, element);
                return element;
            }));
        more.hidden = names.length <= count;
        more.textContent = `Show more of the other ${names.length - count}`;
    };
    cursor.setTitles(part.titles);
    filter.oninput = () => list(most);
    view.listeners.push(() => {
        if (asked !== view.get('plot')) {
            asked = view.get('plot');
            list(most);
        }
    });
    return [cursor.element, html('div', {class: 'tools'}, filter), grid, more];
}
