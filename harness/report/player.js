// The slider and the Play button above a trace's pictures.
'use strict';

/** @param {HTMLElement} section */
function attachPlayer(section) {
    const slider = section.querySelector('input');
    const button = section.querySelector('button');
    const output = section.querySelector('output');
    if (!slider || !button || !output) {
        return;
    }
    const pictures = [...section.querySelectorAll('img')];
    const show = () => {
        const shown = pictures[slider.valueAsNumber];
        for (const picture of pictures) {
            picture.hidden = picture !== shown;
        }
        output.textContent = shown.alt;
        section.style.setProperty('--at', shown.dataset.at || '0');
        section.style.setProperty('--shown', '0.5');
    };
    const advance = () => {
        slider.valueAsNumber = (slider.valueAsNumber + 1) % pictures.length;
        show();
    };
    let timer = 0;
    button.onclick = () => {
        clearInterval(timer);
        timer = timer ? 0 : setInterval(advance, 250);
        button.textContent = timer ? 'Pause' : 'Play';
    };
    slider.oninput = show;
    show();
}

document.querySelectorAll('section').forEach(attachPlayer);
