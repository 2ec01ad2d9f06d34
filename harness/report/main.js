// Brings each part of the page to life. Until then, and if this fails, its still form stands.

inflatePack().then(() => {
    for (const script of document.querySelectorAll('section > script[type="application/json"]')) {
        /** @type {Part} */
        const part = JSON.parse(script.textContent || '');
        const section = /** @type {HTMLElement} */ (script.parentElement);
        const view = new View(section, part.id);
        const elements = part.kind === 'runs'    ? showRuns(view, part)
                         : part.kind === 'bench' ? showBench(view, part)
                                                 : showHistory(view, part);
        script.replaceWith(html('div', {class: 'live'}, ...elements));
        section.querySelectorAll('.still').forEach(still => still.remove());
        view.update();
    }
    document.body.classList.add('ready');
});
